import type { JSX } from "preact";
import { apiPath, get, post } from "../api/client";
import type { Job, Queue } from "../api/types";
import { useAction } from "../api/use-action";
import { useLoaded } from "../api/use-loaded";
import { CheckCard, Findings } from "../check/findings";
import { FixReport } from "../check/fix-report";
import { ComparisonDetails } from "../comparison/comparison-details";
import { FallbackReport } from "../fallback/fallback-report";
import { bytes, moment, shapesText } from "../format";
import { allPassed, Gates } from "../gates/gates";
import { gatesOf } from "../gates/job-gates";
import { Commit, Status } from "../parts/labels";
import { Card, Facts, PageTitle, Table } from "../parts/layout";
import { Await, Notice } from "../parts/notices";
import { linkTo, type Route } from "../route";
import { hasEnded, JobProgress } from "./job-progress";
import { JobStatus, mendedNothing } from "./job-status";
import { ProfileReport } from "./profile-report";
import { ProvenanceNotices } from "./provenance";
import { canRunAgain } from "../run/run-view";
import { Prose } from "../parts/prose";

function JobFacts({ job }: { job: Job }): JSX.Element {
  const {
    project = "default",
    benchmark = job.model.name,
    branch,
    commit,
    repository,
  } = job.request.context ?? {};
  const { machine, model } = job.result ?? {};
  const isInHistory = job.kind === "profile" && job.state === "succeeded";
  return (
    <Facts
      of={[
        [
          "Model",
          model && [model.format, model.precision, bytes(model.size_bytes)].filter(Boolean).join(", "),
        ],
        ["From", job.request.model.hub],
        ["Shapes", shapesText(job.request.shapes)],
        ["Function", job.request.function],
        ["Machine", machine && [machine.name, machine.chip].filter(Boolean).join(", ")],
        ["Part of", job.batch !== undefined && <a href={linkTo("batches", job.batch)}>the whole run</a>],
        ["Branch", branch],
        ["Commit", commit !== undefined && <Commit commit={commit} repository={repository} />],
        ["Submitted", moment(job.created_at) + (job.submitter === null ? "" : ` by ${job.submitter}`)],
        [
          "History",
          isInHistory && (
            <a href={linkTo("history", "", { project, benchmark })}>
              {project} / {benchmark}
            </a>
          ),
        ],
      ]}
    />
  );
}

function Actions({ job }: { job: Job }): JSX.Element | null {
  if (job.result?.imported || job.kind === "doctor") return null;
  const { id, name } = job.model;
  return (
    <div class="row end">
      {hasEnded(job) && canRunAgain(job) && (
        <a class={job.error ? "button primary" : "button"} href={linkTo("run", id, { from: job.id })}>
          Run again with options
        </a>
      )}
      {job.kind === "profile" && job.state === "succeeded" && (
        <a class="button" href={linkTo("compare", "", { candidate: job.id })}>
          Compare with another run
        </a>
      )}
      <a class="button" href={linkTo("models", id, { name })}>
        The model's page
      </a>
    </div>
  );
}

function Unfinished({ job, reload }: { job: Job; reload: () => void }): JSX.Element {
  const action = useAction();
  const queue = useLoaded(
    () => get<Queue>(apiPath("queue")),
    job.id,
    () => 2000,
  );
  const cancel = (): void => action.run(() => post(apiPath("jobs", job.id, "cancel")).then(reload));
  return (
    <Card
      title="Progress"
      aside={
        <button class="end" disabled={action.isBusy} onClick={cancel}>
          Cancel
        </button>
      }
    >
      <JobProgress job={job} />
      {job.state === "queued" && queue.value?.state === "paused" && (
        <Notice kind="warning">The queue is paused, so this job waits until an admin resumes it.</Notice>
      )}
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
    </Card>
  );
}

function Result({ job, query }: { job: Job } & Pick<Route, "query">): JSX.Element | null {
  if (!job.result) return null;
  const { check, fix, fallback, comparison, comparisons, diagnosis, measurements } = job.result;
  if (fix) return <FixReport fix={fix} />;
  if (check && job.kind === "check") return <CheckCard check={check} title="Findings" />;
  if (fallback) return <FallbackReport fallback={fallback} />;
  if (comparison && comparisons) return <ComparisonDetails report={{ comparison, comparisons }} />;
  if (!diagnosis)
    return measurements.length > 0 ? (
      <ProfileReport job={job} result={job.result} chosen={query.setting} />
    ) : null;
  return (
    <Card title="Checks">
      <Table headings={["Check", "Status", "Finding"]}>
        {diagnosis.checks.map((check) => (
          <tr>
            <td>{check.name}</td>
            <td>
              <Status of={check.status} />
            </td>
            <td class="prose">
              <Prose>
                {check.finding} {check.advice}
              </Prose>
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function JobView({ id, query }: Pick<Route, "id" | "query">): JSX.Element {
  const loaded = useLoaded(
    () => get<Job>(apiPath("jobs", id), { ops: true, samples: true }),
    id,
    (job) => (hasEnded(job) ? null : 500),
  );
  const gates = loaded.value ? gatesOf(loaded.value) : [];
  return (
    <div class={allPassed(gates) ? "stack" : "stack not-passed"}>
      <PageTitle title={loaded.value?.model.name ?? "Job"}>
        {loaded.value && <JobStatus job={loaded.value} />}
        {loaded.value && <Actions job={loaded.value} />}
      </PageTitle>
      <Await loaded={loaded}>
        {(job) => (
          <>
            {!(mendedNothing(job) && allPassed(gates)) && (
              <Gates gates={gates} repository={job.request.context?.repository} />
            )}
            <JobFacts job={job} />
            {!hasEnded(job) && <Unfinished job={job} reload={loaded.reload} />}
            {job.error && (
              <Notice kind={job.state === "canceled" ? "note" : "error"}>{job.error.detail}</Notice>
            )}
            {job.state === "failed" && canRunAgain(job) && (
              <p>
                To give its inputs other shapes or values,{" "}
                <a href={linkTo("run", job.model.id, { from: job.id })}>open the form</a>.
              </p>
            )}
            {job.warnings?.map(({ message }) => (
              <Notice kind="warning">{message}</Notice>
            ))}
            <ProvenanceNotices jobs={[job]} />
            {job.details_removed && <Notice kind="note">Its ops and samples are no longer kept.</Notice>}
            {job.kind !== "check" && <Findings of={job.result?.check?.findings ?? []} />}
            <Result job={job} query={query} />
            {job.result?.reproduce && (
              <Card title="To reproduce">
                <pre>{job.result.reproduce}</pre>
              </Card>
            )}
          </>
        )}
      </Await>
    </div>
  );
}
