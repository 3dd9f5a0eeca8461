import { Store } from "../store";

const TOKEN_KEY = "aneprof-token";

interface Session {
  token: string | null;
  /** The daemon's words, once it has answered 401. */
  refusal: string | null;
}

export const session = new Store<Session>({ token: localStorage.getItem(TOKEN_KEY), refusal: null });

export function signIn(token: string): void {
  localStorage.setItem(TOKEN_KEY, token);
  session.set({ token, refusal: null });
}

export function signOut(): void {
  localStorage.removeItem(TOKEN_KEY);
  session.set({ token: null, refusal: null });
}

export function credentials(): Record<string, string> {
  return session.value.token === null ? {} : { Authorization: `Bearer ${session.value.token}` };
}
