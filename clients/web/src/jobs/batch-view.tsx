import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import type { Batch } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { moment } from "../format";
import { Commit, Status } from "../parts/labels";
import { Card, Facts, PageTitle, Table } from "../parts/layout";
import { Await } from "../parts/notices";
import { linkTo } from "../route";
import { Outcome } from "./job-table";

const REMARKS: Record<string, string> = {
  no_base: "It has no base to be compared with.",
  unchanged: "Its files are the base's.",
};

function BatchReport({ batch }: { batch: Batch }): JSX.Element {
  const { project, branch, commit, repository } = batch.context;
  const jobs = new Map(batch.jobs.map((job) => [job.id, job]));
  return (
    <>
      <Facts
        of={[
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
      <Card title="Benchmarks">
        <Table headings={["Benchmark", "State", "Result"]}>
          {batch.entries.map((entry) => {
            const job = jobs.get(entry.job ?? "");
            return (
              <tr>
                <td class="name">
                  {job ? <a href={linkTo("jobs", job.id)}>{entry.benchmark}</a> : entry.benchmark}
                  {entry.chip !== undefined && <span class="muted"> on {entry.chip}</span>}
                </td>
                <td>
                  <Status of={job?.state ?? (entry.action === "refused" ? "failed" : "skipped")} />
                </td>
                <td class="prose">
                  {job && <Outcome job={job} />}
                  <p class="muted small">{entry.detail ?? job?.error?.detail ?? REMARKS[entry.action]}</p>
                </td>
              </tr>
            );
          })}
        </Table>
      </Card>
    </>
  );
}

export function BatchView({ id }: { id: string }): JSX.Element {
  const loaded = useLoaded(
    () => get<Batch>(apiPath("batches", id)),
    id,
    (batch) => (batch.state === "finished" ? null : 2000),
  );
  return (
    <>
      <PageTitle title="Suite run">
        {loaded.value && <Status of={loaded.value.verdict ?? loaded.value.state} />}
      </PageTitle>
      <Await loaded={loaded}>{(batch) => <BatchReport batch={batch} />}</Await>
    </>
  );
}
