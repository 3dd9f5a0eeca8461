import type { Gate, Job, Measurement } from "../api/types";
import { setting } from "../format";

function whyUnchecked({ error, warnings }: Measurement): string {
  const fault = warnings.find(({ code }) => code === "accuracy_failed");
  return error?.detail ?? fault?.message ?? "Its outputs were not read.";
}

/** A profile's document has no gates, so this follows the rules of core/documents/job_gates.cpp. */
function accuracyGate(job: Job, least: number): Gate {
  const gate = (status: Gate["status"], detail: string): Gate => ({ name: "accuracy", status, detail });
  const measurements = job.result?.measurements ?? [];
  const short = measurements.find(({ accuracy }) => accuracy?.passed === false);
  if (short)
    return gate("failed", `With ${setting(short.compute_units)}, not every output reaches ${least} dB.`);
  if (job.error) return gate("unchecked", "The job did not succeed.");
  // A setting that nobody asked for, and that the machine lacks, leaves no gap.
  const gap = measurements.find(
    ({ accuracy, status }) => !accuracy?.passed && (status !== "skipped" || job.request.compute_units),
  );
  if (gap)
    return gate("unchecked", `It was not checked with ${setting(gap.compute_units)}. ${whyUnchecked(gap)}`);
  return gate("passed", `Every output reaches ${least} dB.`);
}

/** The worst comes first. A job that has not ended has none yet. */
export function gatesOf(job: Job): Gate[] {
  if (job.result?.comparison) return job.result.comparison.gates;
  const { min_snr_db: least, accept, accepted_by: commits } = job.request;
  if (least === undefined || (!job.result && !job.error)) return [];
  const gate = accuracyGate(job, least);
  const accepted: readonly string[] = accept ?? [];
  if (gate.status === "passed" || job.error || !accepted.includes(gate.name)) return [gate];
  return [{ ...gate, status: "passed", accepted_by: commits?.accuracy ?? "request" }];
}
