import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import { JOB_KINDS } from "../api/tables";
import type { JobList } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { anyOf, PageTitle, Select, setParameter } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { linkWith, only, type Route } from "../route";
import { hasEnded } from "./job-progress";
import { JobTable } from "./job-table";

const CHOICES = {
  state: ["queued", "running", "succeeded", "failed", "canceled"],
  kind: JOB_KINDS,
};
const NAMES = ["project", "benchmark", "branch", "submitter", "model"];
const PARAMETERS = [...Object.keys(CHOICES), ...NAMES, "commit", "since", "until", "page_size", "page_token"];

export function JobListView({ query }: Pick<Route, "query">): JSX.Element {
  const loaded = useLoaded(
    () => get<JobList>(apiPath("jobs"), only(query, PARAMETERS)),
    JSON.stringify(query),
    ({ jobs }) => (jobs.every(hasEnded) ? 10_000 : 2000),
  );
  return (
    <>
      <PageTitle title="Jobs" />
      <div class="row filters">
        {Object.entries(CHOICES).map(([name, values]) => (
          <Select
            label={name}
            value={query[name] ?? ""}
            options={anyOf(values)}
            onChoice={(value) => setParameter(name, value)}
          />
        ))}
        {NAMES.map((name) => (
          <label class="field">
            <span>{name}</span>
            <input
              key={query[name]}
              type="search"
              placeholder="Any"
              defaultValue={query[name] ?? ""}
              onChange={(event) => setParameter(name, event.currentTarget.value.trim())}
            />
          </label>
        ))}
      </div>
      <Await loaded={loaded}>
        {({ jobs, next_page_token: older }) => (
          <section class="card stack">
            {jobs.length > 0 ? <JobTable jobs={jobs} /> : <Empty>No job matches.</Empty>}
            {older && <a href={linkWith({ page_token: older })}>Older jobs</a>}
          </section>
        )}
      </Await>
    </>
  );
}
