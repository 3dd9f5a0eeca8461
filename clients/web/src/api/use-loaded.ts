import { useEffect, useState } from "preact/hooks";
import { messageOf, Unreachable } from "./client";

export interface Loaded<T> {
  value?: T;
  error?: string;
  /** Keeps the value in view until the new one has come. */
  reload: () => void;
  /** The value for an earlier key, which a list shows while it is searched or made longer. */
  earlier?: T;
}

const RETRY_MS = 3000;

/**
 * Loads again when `key` changes, and after as long as `refreshMs` says of the last value. A hidden tab
 * waits, since the daemon's machine may be measuring.
 */
export function useLoaded<T>(
  load: () => Promise<T>,
  key: string,
  refreshMs: (value: T) => number | null = () => null,
): Loaded<T> {
  const [state, setState] = useState<{ key: string; value?: T; error?: string }>();
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((last) => last + 1);

  useEffect(() => {
    const left = new AbortController();
    const reloadAfter = (delay: number | null): void => {
      if (delay === null) return;
      setTimeout(() => {
        if (left.signal.aborted) return;
        if (!document.hidden) reload();
        else document.addEventListener("visibilitychange", reload, { once: true, signal: left.signal });
      }, delay);
    };
    load().then(
      (value) => {
        if (left.signal.aborted) return;
        setState({ key, value });
        reloadAfter(refreshMs(value));
      },
      (fault: unknown) => {
        if (left.signal.aborted) return;
        setState({ key, error: messageOf(fault) });
        reloadAfter(fault instanceof Unreachable ? RETRY_MS : null);
      },
    );
    return () => left.abort();
  }, [key, round]);

  return state?.key === key
    ? { value: state.value, error: state.error, reload }
    : { earlier: state?.value, reload };
}

/** Keeps the page as it is until the new value has come, so that the reader's place is not lost. */
export function steady<T>(loaded: Loaded<T>): Loaded<T> {
  return { ...loaded, value: loaded.value ?? loaded.earlier };
}
