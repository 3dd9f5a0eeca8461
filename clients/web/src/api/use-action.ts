import { useState } from "preact/hooks";
import { messageOf } from "./client";

interface Action {
  run: (work: () => Promise<void>) => void;
  isBusy: boolean;
  error: string | null;
}

/** What a button does, with its failure kept for showing. */
export function useAction(): Action {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<string | null>(null);
  const run = (work: () => Promise<void>): void => {
    setBusy(true);
    setError(null);
    work()
      .catch((fault: unknown) => setError(messageOf(fault)))
      .finally(() => setBusy(false));
  };
  return { run, isBusy, error };
}
