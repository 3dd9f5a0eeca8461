import type { JSX } from "preact";

import { apiPath, get } from "../api/client";
import type { ChangeList, Project, ProjectList } from "../api/types";
import { steady, useLoaded } from "../api/use-loaded";
import { count, integer, METRICS } from "../format";
import { RecentChanges } from "../history/recent-changes";
import { Card, PageTitle, Select, TextField } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { ShowMore, useLimit } from "../parts/show-more";
import { linkTo, useParameter } from "../route";
import { ProjectTable } from "./project-table";

export function ProjectsCard(): JSX.Element {
  const loaded = useLoaded(() => get<ProjectList>(apiPath("projects")), "");
  return (
    <Card title="Projects" aside={<span class="muted">Open one to see what got worse</span>}>
      <Await loaded={loaded}>
        {({ projects }) => (
          <>
            <ul class="row">
              {projects.map(({ name, benchmarks }) => (
                <li>
                  <a class="button" href={linkTo("projects", name)}>
                    <strong>{name}</strong> <span class="muted">{count(benchmarks, "benchmark")}</span>
                  </a>
                </li>
              ))}
            </ul>
            {projects.length === 0 && <Empty>There is no project yet. Each profile adds to one.</Empty>}
          </>
        )}
      </Await>
    </Card>
  );
}

export function ProjectListView(): JSX.Element {
  return (
    <>
      <PageTitle title="Projects" />
      <ProjectsCard />
    </>
  );
}

interface Filters {
  name: string;
  metric: string;
  search: string;
}

function Benchmarks({ name, metric, search, order }: Filters & { order: string }): JSX.Element {
  const limit = useLimit(50);
  const query = { metric, search, order, limit: limit.value };
  const loaded = useLoaded(() => get<Project>(apiPath("projects", name), query), JSON.stringify(query));
  return (
    <Await loaded={steady(loaded)}>
      {(project) => (
        <Card
          title="Benchmarks"
          aside={
            <span class="muted">{`${integer(project.worse_count)} of ${integer(project.row_count)} got worse or failed a gate`}</span>
          }
        >
          <p class="muted small">
            Marking a change as intended or as noise covers its commit on every machine, and takes its row out
            of the worst.
          </p>
          {project.rows.length > 0 ? (
            <ProjectTable project={project} reload={loaded.reload} />
          ) : (
            <Empty>No benchmark matches.</Empty>
          )}
          {project.row_count > project.rows.length && <ShowMore limit={limit} what="benchmarks" />}
        </Card>
      )}
    </Await>
  );
}

const MOST_CHANGES = 1000;

function AllChanges({ name, search }: Filters): JSX.Element {
  const loaded = useLoaded(
    () => get<ChangeList>(apiPath("changes"), { project: name, limit: MOST_CHANGES }),
    name,
  );
  return (
    <Card title="All changes, in every metric">
      <Await loaded={loaded}>
        {(list) => (
          <>
            <RecentChanges
              list={{
                ...list,
                changes: list.changes.filter(({ series }) =>
                  series.benchmark.toLowerCase().includes(search.toLowerCase()),
                ),
              }}
              reload={loaded.reload}
            />
            {list.changes.length === MOST_CHANGES && (
              <p class="muted small">These are among the latest {integer(MOST_CHANGES)}.</p>
            )}
          </>
        )}
      </Await>
    </Card>
  );
}

export function ProjectView({ name }: { name: string }): JSX.Element {
  const [metric, setMetric] = useParameter("metric", "predict_ms");
  const [search, setSearch] = useParameter("search");
  const [show, setShow] = useParameter("show", "worst");
  const filters = { name, metric, search: search.trim() };
  return (
    <>
      <PageTitle title={name}>
        <a class="end" href={linkTo("history", "", { project: name })}>
          Its charts
        </a>
      </PageTitle>
      <div class="row filters">
        <TextField
          label="Search"
          placeholder="A part of a benchmark's name"
          value={search}
          onInput={setSearch}
        />
        {show !== "changes" && (
          <Select
            label="Metric"
            value={metric}
            options={Object.entries(METRICS).map(([key, { title }]) => [key, title])}
            onChoice={setMetric}
          />
        )}
        <Select
          label="Show"
          value={show}
          options={[
            ["worst", "The worst first"],
            ["name", "By name"],
            ["changes", "All changes"],
          ]}
          onChoice={setShow}
        />
      </div>
      {show === "changes" ? <AllChanges {...filters} /> : <Benchmarks {...filters} order={show} />}
    </>
  );
}
