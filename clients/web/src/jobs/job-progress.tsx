import type { JSX } from "preact";
import type { Job } from "../api/types";
import { moment, setting } from "../format";

export function hasEnded(job: Job): boolean {
  return job.state !== "queued" && job.state !== "running";
}

export function progressText(job: Job): string {
  const { progress, queue_position: place, estimated_start: start } = job;
  if (job.waiting_for !== undefined) return job.waiting_for;
  if (place !== null)
    return `Place ${place} in the queue${start === null ? "" : `, to start about ${moment(start)}`}`;
  if (!progress) return "Starting";
  const number = progress.launch_count > 1 ? ` ${progress.launch_number} of ${progress.launch_count}` : "";
  return `${setting(progress.compute_units)}, ${progress.launch} launch${number}: ${progress.stage}`;
}

/** A load can sit for minutes with nothing to report, so a clock shows that the job is alive. */
export function JobProgress({ job }: { job: Job }): JSX.Element {
  const seconds = job.progress ? Math.floor((Date.now() - Date.parse(job.progress.since)) / 1000) : 0;
  return (
    <div class="stack tight">
      <p>
        <span role="status">{progressText(job)}</span>
        {seconds >= 2 && <span class="muted">, for {seconds} s</span>}
      </p>
      {job.state === "running" && <div class="activity" />}
    </div>
  );
}
