import type { Gate, Job } from "../api/types";

/** The worst comes first. What a job measured before it failed can fail a gate, but cannot pass one. */
export function gatesOf({ result, error }: Job): Gate[] {
  if (result?.comparison) return result.comparison.gates;
  const gates = result?.gates ?? [];
  if (!error) return gates;
  return gates.map((gate) =>
    gate.status === "failed"
      ? gate
      : { name: gate.name, status: "unchecked", detail: "The job did not succeed." },
  );
}
