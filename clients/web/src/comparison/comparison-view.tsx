import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import type { ComparisonReport, Job } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { moment } from "../format";
import { Gates } from "../gates/gates";
import { ProvenanceNotices } from "../jobs/provenance";
import { Commit } from "../parts/labels";
import { Facts, PageTitle } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { linkTo, type Route } from "../route";
import { ComparisonDetails } from "./comparison-details";

function Side({ job }: { job: Job }): JSX.Element {
  const { commit, repository, commit_time: time = job.created_at } = job.request.context ?? {};
  return (
    <>
      <a href={linkTo("jobs", job.id)}>{job.model.name}</a>{" "}
      {commit !== undefined && (
        <>
          at <Commit commit={commit} repository={repository} />{" "}
        </>
      )}
      <span class="muted">{moment(time)}</span>
    </>
  );
}

function StoredComparison({ base, candidate }: { base: string; candidate: string }): JSX.Element {
  const loaded = useLoaded(
    async () =>
      [
        await get<ComparisonReport>(apiPath("compare"), { base, candidate }),
        await get<Job>(apiPath("jobs", base)),
        await get<Job>(apiPath("jobs", candidate)),
      ] as const,
    `${base} ${candidate}`,
  );
  return (
    <Await loaded={loaded}>
      {([report, baseJob, candidateJob]) => (
        <div class={report.comparison.passed ? "stack" : "stack not-passed"}>
          <Gates gates={report.comparison.gates} />
          <Facts
            of={[
              ["Base", <Side job={baseJob} />],
              ["Candidate", <Side job={candidateJob} />],
            ]}
          />
          <ProvenanceNotices jobs={[baseJob, candidateJob]} />
          <ComparisonDetails report={report} />
        </div>
      )}
    </Await>
  );
}

export function ComparisonView({ query: { base, candidate } }: Pick<Route, "query">): JSX.Element {
  if (base && candidate) {
    return (
      <>
        <PageTitle title="Comparison">
          <a class="end" href={linkTo("compare", "", { base: candidate, candidate: base })}>
            Swap the sides
          </a>
        </PageTitle>
        <StoredComparison base={base} candidate={candidate} />
      </>
    );
  }
  const submit = (event: Event): void => {
    event.preventDefault();
    const fields = [...(event.currentTarget as HTMLFormElement).querySelectorAll("input")];
    location.hash = linkTo(
      "compare",
      "",
      Object.fromEntries(fields.map(({ name, value }) => [name, value.trim()])),
    );
  };
  return (
    <>
      <PageTitle title="Comparison" />
      <form class="card stack" onSubmit={submit}>
        <Empty>
          Pick two points in the <a href={linkTo("history")}>history</a>, open a{" "}
          <a href={linkTo("jobs", "", { kind: "compare" })}>compare job</a>, or give the ids of two profiles.
        </Empty>
        <div class="row filters">
          {Object.entries({ base, candidate }).map(([name, id]) => (
            <label class="field grows">
              <span>{name}</span>
              <input name={name} required defaultValue={id ?? ""} />
            </label>
          ))}
          <button class="primary">Compare</button>
        </div>
      </form>
    </>
  );
}
