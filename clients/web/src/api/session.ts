import { Store } from "../store";

const TOKEN_KEY = "aneprof-token";

interface Session {
  token: string | null;
  /** The daemon's words, once it has answered 401. */
  refusal: string | null;
  /** Whether the refusal was of a token, and not of its absence. */
  wasTokenRefused?: boolean;
}

export const session = new Store<Session>({ token: localStorage.getItem(TOKEN_KEY), refusal: null });

// The browser fires this in every tab but the one that signed in or out.
addEventListener("storage", () => {
  const token = localStorage.getItem(TOKEN_KEY);
  if (token !== session.value.token) session.set({ token, refusal: null });
});

export function signIn(token: string): void {
  localStorage.setItem(TOKEN_KEY, token);
  session.set({ token, refusal: null });
}

export function signOut(): void {
  localStorage.removeItem(TOKEN_KEY);
  session.set({ token: null, refusal: null });
}

export function noteRefusal(refusal: string): void {
  if (session.value.refusal !== null) return;
  localStorage.removeItem(TOKEN_KEY);
  session.set({ token: null, refusal, wasTokenRefused: session.value.token !== null });
}

export function credentials(): Record<string, string> {
  return session.value.token === null ? {} : { Authorization: `Bearer ${session.value.token}` };
}
