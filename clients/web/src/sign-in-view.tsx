import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { signIn } from "./api/session";
import { PageTitle } from "./parts/layout";
import { Notice } from "./parts/notices";

export function SignInView({ refusal }: { refusal: string | null }): JSX.Element {
  const [token, setToken] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn(token.trim());
  };
  return (
    <form class="card stack sign-in" onSubmit={submit}>
      <PageTitle title="Sign in" />
      <p class="muted">
        This daemon needs a token, which an admin makes with <code>aneprof token create</code>. It is kept in
        this browser until you sign out.
      </p>
      {refusal !== null && <Notice kind="error">{refusal}</Notice>}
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
