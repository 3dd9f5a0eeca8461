import { type ComponentChildren, type JSX, toChildArray } from "preact";

// The daemon's messages also serve those who call it over HTTP, whose advice is of no use on a page.
const ADVICE_FOR_HTTP =
  /(?<=[.?] )(?:[^.?]|\.\S)*(?:(?:GET|POST|PUT) \/v1\/|Prefer: wait)(?:[^.?]|\.\S)*[.?]/g;
// A message names an option by its field and its flag, and a page has no command line to take the flag.
const FLAG_AFTER_FIELD = /(?<=`[\w.]+`) \(--[\w-]+\)/g;
const LONGEST_SEARCHED = 2000;

/** Shows the code spans of a message as code. */
export function Prose({ children }: { children: ComponentChildren }): JSX.Element {
  const parts = toChildArray(children).map((child) =>
    typeof child === "string"
      ? (child.length > LONGEST_SEARCHED
          ? child
          : child.replace(ADVICE_FOR_HTTP, "").replace(FLAG_AFTER_FIELD, "")
        )
          .split(/`([^`]+)`/)
          .map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))
      : child,
  );
  return <>{parts}</>;
}
