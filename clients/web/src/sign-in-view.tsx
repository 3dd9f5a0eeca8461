import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { signIn } from "./api/session";
import { PageTitle } from "./parts/layout";
import { Notice } from "./parts/notices";

export function SignInView({ refusal, hasToken }: { refusal: string; hasToken: boolean }): JSX.Element {
  const [token, setToken] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn(token.trim());
  };
  return (
    <form class="card stack sign-in" onSubmit={submit}>
      <PageTitle title="Sign in" />
      {hasToken ? (
        <Notice kind="error">{refusal}</Notice>
      ) : (
        <Notice kind="note">
          This daemon needs a token. An admin makes one with `aneprof token create`.
        </Notice>
      )}
      <p class="muted">Enter a token here. It is kept in this browser until you sign out.</p>
      <label class="field">
        <span>Token</span>
        <input
          type="password"
          autocomplete="off"
          required
          pattern="\s*[!-~]+\s*"
          title="A token is one word that starts with anp_."
          value={token}
          onInput={(event) => setToken(event.currentTarget.value)}
        />
      </label>
      <button class="primary">Sign in</button>
    </form>
  );
}
