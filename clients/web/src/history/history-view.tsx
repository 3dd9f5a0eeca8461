import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { apiPath, get } from "../api/client";
import type { History, Series } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { METRICS, setting } from "../format";
import { anyOf, PageTitle, Select, setParameter } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { ShowMore, useLimit } from "../parts/show-more";
import { linkTo, only, type Query, type Route } from "../route";
import { SeriesCard } from "./series-card";
import { groupSeries } from "./timeline";

const FILTERS = ["project", "benchmark", "branch", "machine", "compute_units", "engine"] as const;
const BENCHMARKS_AT_A_TIME = 5;

function Filters({ query, known }: Pick<Route, "query"> & { known: Series[] }): JSX.Element {
  return (
    <div class="row filters">
      <Select
        label="Metric"
        value={query.metric ?? "predict_ms"}
        options={Object.entries(METRICS).map(([name, { title }]) => [name, title])}
        onChoice={(value) => setParameter("metric", value)}
      />
      {FILTERS.map((name) => {
        const values = [...new Set(known.flatMap((series) => series[name] ?? []))].sort();
        return (
          (values.length > 1 || query[name] !== undefined) && (
            <Select
              key={name}
              label={name.replace("_", " ")}
              value={query[name] ?? ""}
              options={anyOf(values, name === "compute_units" ? setting : String)}
              onChoice={(value) => setParameter(name, value)}
            />
          )
        );
      })}
      <Select
        label="Latest points"
        value={query.max_points ?? "1000"}
        options={[
          ["1000", "1,000"],
          ["10000", "10,000"],
        ]}
        onChoice={(value) => setParameter("max_points", value)}
      />
      <Select
        label="Machines"
        value={query.machines ?? ""}
        options={[
          ["", "Overlaid"],
          ["apart", "A chart each"],
        ]}
        onChoice={(value) => setParameter("machines", value)}
      />
    </div>
  );
}

/** The daemon ends a page early once it is full of points, so even a few series may take several. */
async function readSeries(filters: Query): Promise<Series[]> {
  const series: Series[] = [];
  let token = "";
  do {
    const page = await get<History>(apiPath("history"), { ...filters, page_size: 1000, page_token: token });
    series.push(...page.series);
    token = page.next_page_token;
  } while (token);
  return series;
}

/** A benchmark's series are read together, so that each chart has every machine. */
function BenchmarkCharts({ filters, overlays }: { filters: Query; overlays: boolean }): JSX.Element {
  const loaded = useLoaded(() => readSeries(filters), JSON.stringify(filters));
  const groups = useMemo(() => [...groupSeries(loaded.value ?? [], overlays)], [loaded.value, overlays]);
  return (
    <Await loaded={loaded}>
      {() =>
        groups.map(([key, group]) => <SeriesCard key={key} id={key} group={group} reload={loaded.reload} />)
      }
    </Await>
  );
}

export function HistoryView({ query }: Pick<Route, "query">): JSX.Element {
  const filters = only(query, [...FILTERS, "metric", "model", "os_build", "since", "until", "max_points"]);
  const limit = useLimit(BENCHMARKS_AT_A_TIME);
  const known = useLoaded(
    () => get<History>(apiPath("history"), { metric: query.metric, max_points: 1, page_size: 1000 }),
    query.metric ?? "",
  );
  const matching = useLoaded(() => readSeries({ ...filters, max_points: 1 }), JSON.stringify(filters));
  const isFiltered = Object.keys(filters).length > 0;
  return (
    <>
      <PageTitle title="History">
        <div class="row end">
          <a href={linkTo("projects", query.project)}>What got worse</a>
          {isFiltered && <a href={linkTo("history")}>Clear the filters</a>}
        </div>
      </PageTitle>
      <Filters query={query} known={known.value?.series ?? []} />
      <Await loaded={matching}>
        {(series) => {
          const benchmarks = new Map(
            series.map(({ project, benchmark }) => [
              JSON.stringify([project, benchmark]),
              { project, benchmark },
            ]),
          );
          return (
            <>
              {[...benchmarks].slice(0, limit.value).map(([key, names]) => (
                <BenchmarkCharts
                  key={key}
                  filters={{ ...filters, ...names }}
                  overlays={query.machines !== "apart"}
                />
              ))}
              {series.length === 0 && (
                <Empty>
                  {isFiltered ? "No history matches." : "There is no history yet. Each profile adds a point."}
                </Empty>
              )}
              {benchmarks.size > limit.value && <ShowMore limit={limit} what="benchmarks" />}
            </>
          );
        }}
      </Await>
    </>
  );
}
