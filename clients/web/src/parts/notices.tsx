import type { ComponentChildren, JSX } from "preact";
import type { Loaded } from "../api/use-loaded";
import { Prose } from "./prose";

export function Notice(props: {
  kind: "note" | "warning" | "error";
  children: ComponentChildren;
}): JSX.Element {
  const sign = { note: "i", warning: "!", error: "×" }[props.kind];
  return (
    <div class={`notice ${props.kind}`} role={props.kind === "error" ? "alert" : undefined}>
      <span class="sign" role="img" aria-label={props.kind}>
        {sign}
      </span>
      <div>
        <Prose>{props.children}</Prose>
      </div>
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="empty">{children}</p>;
}

/** The loading and error states of whatever comes from the daemon. */
export function Await<T>(props: {
  loaded: Loaded<T>;
  children: (value: T) => ComponentChildren;
}): JSX.Element {
  const { value, error, reload } = props.loaded;
  if (error !== undefined) {
    return (
      <Notice kind="error">
        {error}{" "}
        <button class="link" onClick={reload}>
          Try again
        </button>
      </Notice>
    );
  }
  if (value !== undefined) return <>{props.children(value)}</>;
  return (
    <p class="empty loading" role="status">
      Loading…
    </p>
  );
}

export function TestDoubleNotice(): JSX.Element {
  return (
    <Notice kind="warning">
      <strong>Test double.</strong> A stand-in for Core ML made up these figures. None is a measurement.
    </Notice>
  );
}
