import type { JSX } from "preact";
import type { Job } from "../api/types";
import { willNotLoad } from "../check/findings";
import { count, milliseconds, moment, percent, rise, setting, shapesText, shortened } from "../format";
import { allPassed, GateTag, isNotable } from "../gates/gates";
import { gatesOf } from "../gates/job-gates";
import { Commit, EngineTag, Status, Tag } from "../parts/labels";
import { Table } from "../parts/layout";
import { linkTo } from "../route";
import { hasEnded, progressText } from "./job-progress";
import { JobStatus } from "./job-status";
import { fastestOf } from "./settings-table";
import { Prose } from "../parts/prose";

/** A job's result in a few words. */
export function Outcome({ job }: { job: Job }): JSX.Element {
  if (!hasEnded(job)) return <span class="muted">{progressText(job)}</span>;
  if (job.error || !job.result)
    return (
      <span class="muted" title={job.error?.detail}>
        <Prose>{job.state === "failed" && shortened(job.error?.detail ?? "", 70)}</Prose>
      </span>
    );
  const { check, fix, fallback, comparison, comparisons, measurements, imported } = job.result;
  if (fix) return <>{count(fix.rewrites.filter(({ status }) => status === "kept").length, "rewrite")} kept</>;
  if (check && job.kind === "check") return <>{count(check.findings.length, "finding")}</>;
  if (fallback?.source === "predicted" && willNotLoad(fallback.findings))
    return <Tag tone="bad">will not load</Tag>;
  if (fallback) {
    return (
      <>
        {percent(fallback.placement.by_count.ane)} of the ops on the ANE{" "}
        {fallback.source === "predicted" ? (
          <Tag tone="doubt">predicted</Tag>
        ) : (
          <EngineTag engine={fallback.engine ?? "coreml"} isDouble={fallback.test_double} />
        )}
      </>
    );
  }
  const fastest = fastestOf(measurements);
  const decisive = comparisons?.find((one) => one.gated && one.verdict === comparison?.verdict);
  return (
    <>
      {comparison ? (
        <>
          <Status of={comparison.verdict} /> {decisive && rise(decisive.ratio)}
        </>
      ) : (
        fastest?.predict && (
          <>
            {milliseconds(fastest.predict.median_ms)}{" "}
            <span class="muted">{setting(fastest.compute_units)}</span>
          </>
        )
      )}{" "}
      {imported && <Tag>imported</Tag>}{" "}
      {fastest && <EngineTag engine={fastest.engine} isDouble={fastest.test_double} />}
    </>
  );
}

/** An imported result was claimed by no machine, but names the one that measured it. */
function machineOf(job: Job): string | null {
  return job.result?.imported ? job.result.machine.name : job.machine;
}

export function variantOfJob({ request }: Job): string {
  return [request.function, shapesText(request.shapes)].filter(Boolean).join(", ");
}

export function JobTable({ jobs }: { jobs: Job[] }): JSX.Element {
  const hasSeveralMachines = new Set(jobs.flatMap((job) => machineOf(job) ?? [])).size > 1;
  const where = hasSeveralMachines ? ["Machine"] : [];
  return (
    <Table headings={["Model", "State", "Result", ...where, "Kind", "Branch", "Commit", "Submitted"]}>
      {jobs.map((job) => {
        const { branch, commit, repository } = job.request.context ?? {};
        const gates = gatesOf(job);
        const worst = gates.find(isNotable);
        return (
          <tr key={job.id} class={allPassed(gates) ? undefined : "not-passed"}>
            <td class="name">
              <a href={linkTo("jobs", job.id)} title={job.model.name}>
                {job.model.name}
              </a>
              <p class="muted small">{variantOfJob(job)}</p>
            </td>
            <td>
              <JobStatus job={job} />
            </td>
            <td class="prose">
              {worst && <GateTag gate={worst} />} <Outcome job={job} />
            </td>
            {hasSeveralMachines && <td class="name short">{machineOf(job)}</td>}
            <td>{job.kind}</td>
            <td class="name short" title={branch}>
              {branch}
            </td>
            <td class="name short">
              {commit !== undefined && <Commit commit={commit} repository={repository} />}
            </td>
            <td class="muted">
              {moment(job.created_at)}
              {job.submitter !== null && ` by ${job.submitter}`}
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
