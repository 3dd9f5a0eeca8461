import type { JSX } from "preact";
import type { Job } from "../api/types";
import { gatesOf } from "../gates/job-gates";
import { Status } from "../parts/labels";

/** A fix that leaves only warnings passes its gate, although it did not do what was asked. */
export function mendedNothing({ result }: Job): boolean {
  return result?.fix?.models.length === 0 && result.fix.after.findings.length > 0;
}

/** A job that ran to its end has not succeeded in its reader's eyes unless its gates passed. */
export function JobStatus({ job }: { job: Job }): JSX.Element {
  const worst = gatesOf(job).find(({ status }) => status !== "passed");
  if (!worst && mendedNothing(job)) return <Status of="warning" text="nothing was mended" />;
  if (job.state !== "succeeded" || !worst) return <Status of={job.state} />;
  return <Status of={worst.status} text={worst.status === "failed" ? "did not pass" : "not fully checked"} />;
}
