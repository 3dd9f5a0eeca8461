import { Store } from "./store";

type Theme = "light" | "dark";

const THEME_KEY = "aneprof-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function systemTheme(): Theme {
  return prefersDark.matches ? "dark" : "light";
}

function applyTheme(): Theme {
  const chosen = localStorage.getItem(THEME_KEY);
  const current = chosen === "light" || chosen === "dark" ? chosen : systemTheme();
  document.documentElement.dataset.theme = current;
  return current;
}

export const theme = new Store(applyTheme());
prefersDark.addEventListener("change", () => theme.set(applyTheme()));

/** Going back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, other);
  theme.set(applyTheme());
}

/** For a canvas, which cannot read CSS variables. */
export function themeColor(variable: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variable);
}
