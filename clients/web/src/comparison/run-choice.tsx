import type { JSX } from "preact";

import { apiPath, get } from "../api/client";
import type { Job, JobList } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { moment, shortCommit } from "../format";
import { variantOfJob } from "../jobs/job-table";
import { Select, setParameter } from "../parts/layout";
import { Await } from "../parts/notices";
import { linkTo } from "../route";

/** The runs of the chosen job's benchmark come first, since one of them is most likely meant. */
async function loadRuns(chosen?: string): Promise<Job[]> {
  const list = async (benchmark?: string): Promise<Job[]> =>
    (await get<JobList>(apiPath("jobs"), { kind: "profile", state: "succeeded", benchmark })).jobs;
  const own = chosen ? [await get<Job>(apiPath("jobs", chosen), { ops: "false", samples: "false" })] : [];
  const kin = own[0] ? await list(own[0].request.context?.benchmark ?? own[0].model.name) : [];
  return [...new Map([...own, ...kin, ...(await list())].map((job) => [job.id, job])).values()];
}

function nameOf(job: Job): string {
  const { commit } = job.request.context ?? {};
  return [
    job.model.name,
    variantOfJob(job),
    commit && shortCommit(commit),
    job.result?.machine.name,
    moment(job.created_at),
  ]
    .filter(Boolean)
    .join(" · ");
}

export function RunChoice(sides: { base?: string; candidate?: string }): JSX.Element {
  const chosen = sides.candidate ?? sides.base;
  const loaded = useLoaded(() => loadRuns(chosen), chosen ?? "");
  return (
    <section class="card stack">
      <p class="muted">
        Choose two stored profiles, or pick two points in the <a href={linkTo("history")}>history</a>. To race
        two models afresh, which is more exact, open one of <a href={linkTo("models")}>the models</a> and
        choose Compare.
      </p>
      <Await loaded={loaded}>
        {(jobs) => (
          <div class="row wide-fields">
            {Object.entries<string | undefined>(sides).map(([side, id]) => (
              <Select
                label={side}
                value={id ?? ""}
                options={[
                  ["", "Choose a run"],
                  ...jobs.map((job): [string, string] => [job.id, nameOf(job)]),
                ]}
                onChoice={(value) => setParameter(side, value)}
              />
            ))}
          </div>
        )}
      </Await>
    </section>
  );
}
