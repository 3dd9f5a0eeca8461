import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import type { ComparisonReport, Job } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { moment } from "../format";
import { Gates } from "../gates/gates";
import { ProvenanceNotices } from "../jobs/provenance";
import { Commit } from "../parts/labels";
import { Facts, PageTitle } from "../parts/layout";
import { Await, Notice } from "../parts/notices";
import { linkTo, type Route } from "../route";
import { ComparisonDetails } from "./comparison-details";
import { RunChoice } from "./run-choice";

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

export function ComparisonView({ query: { base, candidate, typical } }: Pick<Route, "query">): JSX.Element {
  if (base && candidate) {
    return (
      <>
        <PageTitle title="Comparison">
          <a class="end" href={linkTo("compare", "", { base: candidate, candidate: base })}>
            Swap the sides
          </a>
        </PageTitle>
        {typical !== undefined && (
          <Notice kind="note">
            These are typical runs from before and after the change, since the two right beside it may be
            outliers.
          </Notice>
        )}
        <StoredComparison base={base} candidate={candidate} />
      </>
    );
  }
  return (
    <>
      <PageTitle title="Comparison" />
      <RunChoice base={base} candidate={candidate} />
    </>
  );
}
