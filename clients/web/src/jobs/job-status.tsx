import type { JSX } from "preact";
import type { Job } from "../api/types";
import { gatesOf } from "../gates/job-gates";
import { Status } from "../parts/labels";

/** A job that ran to its end has not succeeded in its reader's eyes unless its gates passed. */
export function JobStatus({ job }: { job: Job }): JSX.Element {
  const worst = gatesOf(job).find(({ status }) => status !== "passed");
  if (job.state !== "succeeded" || !worst) return <Status of={job.state} />;
  return <Status of={worst.status} text={worst.status === "failed" ? "did not pass" : "not fully checked"} />;
}
