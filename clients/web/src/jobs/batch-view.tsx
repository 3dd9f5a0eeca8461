import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import type { Batch, Job } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { moment } from "../format";
import { GateList, Gates, outcomeOf } from "../gates/gates";
import { Commit, Status } from "../parts/labels";
import { Card, Facts, PageTitle, Table } from "../parts/layout";
import { Await, Notice } from "../parts/notices";
import { linkTo } from "../route";
import { hasEnded } from "./job-progress";
import { Outcome, variantOfJob } from "./job-table";
import { VariantsCard } from "../comparison/variants-card";
import { Prose } from "../parts/prose";

type Entry = Batch["entries"][number];

// What stands in place of a job's state, for a benchmark that has no job.
const STATES: Partial<Record<Entry["action"], string>> = {
  refused: "failed",
  removed: "removed",
  missing: "missing",
};
const REMARKS: Partial<Record<Entry["action"], string>> = {
  no_base: "It has no base to be compared with.",
  unchanged: "The model is the same as its base.",
};

function EntryRow({ entry, job, repository }: { entry: Entry; job?: Job; repository?: string }): JSX.Element {
  // An unfinished job's progress already says why its `measured` gate is unchecked.
  const gates = entry.gates.filter(({ name }) => name !== "measured" || !job || hasEnded(job));
  const remark = entry.detail ?? job?.error?.detail ?? REMARKS[entry.action];
  const isRemarkNew = remark !== undefined && !gates.some(({ detail }) => detail.includes(remark));
  return (
    <tr>
      <td class="name">
        {job ? <a href={linkTo("jobs", job.id)}>{entry.benchmark}</a> : entry.benchmark}
        {entry.engine !== undefined && <span class="muted"> with {entry.engine}</span>}
        {entry.chip !== undefined && <span class="muted"> on {entry.chip}</span>}
        {job && <p class="muted small">{variantOfJob(job)}</p>}
      </td>
      <td>
        <Status of={job?.state ?? STATES[entry.action] ?? "skipped"} />
      </td>
      <td class="prose">
        <GateList gates={gates} repository={repository} />
      </td>
      <td class="prose">
        {job && <Outcome job={job} />}
        {isRemarkNew && (
          <p class="muted small">
            <Prose>{remark}</Prose>
          </p>
        )}
        {job?.warnings?.map(({ message }) => (
          <Notice kind="warning">{message}</Notice>
        ))}
      </td>
    </tr>
  );
}

function BatchReport({ batch }: { batch: Batch }): JSX.Element {
  const { project, branch, commit, repository } = batch.context;
  const jobs = new Map(batch.jobs.map((job) => [job.id, job]));
  return (
    <>
      {batch.state === "finished" && <Gates gates={batch.gates} repository={repository} />}
      <Facts
        of={[
          ["Verdict", batch.verdict],
          ["Project", project],
          ["Branch", branch],
          ["Commit", commit !== undefined && <Commit commit={commit} repository={repository} />],
          [
            "Merge base",
            batch.merge_base !== null && <Commit commit={batch.merge_base} repository={repository} />,
          ],
          ["Submitted", moment(batch.created_at)],
        ]}
      />
      {batch.variants && <VariantsCard variants={batch.variants} />}
      <Card title="Benchmarks">
        <Table headings={["Benchmark", "State", "Gates", "Result"]}>
          {batch.entries.map((entry) => (
            <EntryRow entry={entry} job={jobs.get(entry.job ?? "")} repository={repository} />
          ))}
        </Table>
      </Card>
    </>
  );
}

function statusOf({ state, gates: [worst] }: Batch): string {
  return state === "finished" && worst ? outcomeOf(worst) : state;
}

export function BatchView({ id }: { id: string }): JSX.Element {
  const loaded = useLoaded(
    () => get<Batch>(apiPath("batches", id)),
    id,
    (batch) => (batch.state === "finished" ? null : 2000),
  );
  return (
    <div class={loaded.value?.passed ? "stack" : "stack not-passed"}>
      <PageTitle title={loaded.value?.variants ? "Variants" : "Suite run"}>
        {loaded.value && <Status of={statusOf(loaded.value)} />}
      </PageTitle>
      <Await loaded={loaded}>{(batch) => <BatchReport batch={batch} />}</Await>
    </div>
  );
}
