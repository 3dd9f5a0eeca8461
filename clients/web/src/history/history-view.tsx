import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { apiPath, get } from "../api/client";
import type { History, Series } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { METRICS, setting } from "../format";
import { anyOf, PageTitle, Select, setParameter } from "../parts/layout";
import { Await, Empty } from "../parts/notices";
import { linkTo, linkWith, type Route } from "../route";
import { SeriesCard } from "./series-card";
import { groupSeries } from "./timeline";

const FILTERS = ["project", "benchmark", "branch", "machine", "compute_units", "engine"] as const;
const SERIES_AT_A_TIME = 20;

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

/** The daemon ends a page early once it is full of points, so the series that were asked for may take several. */
async function readSeries(filters: Route["query"]): Promise<History> {
  const wanted = Number(filters.page_size ?? SERIES_AT_A_TIME);
  let history = await get<History>(apiPath("history"), { page_size: wanted, ...filters });
  while (history.next_page_token && history.series.length < wanted) {
    const page = await get<History>(apiPath("history"), {
      ...filters,
      page_size: wanted - history.series.length,
      page_token: history.next_page_token,
    });
    history = { ...page, series: [...history.series, ...page.series] };
  }
  return history;
}

export function HistoryView({ query }: Pick<Route, "query">): JSX.Element {
  const { machines, ...filters } = query;
  const known = useLoaded(
    () => get<History>(apiPath("history"), { metric: query.metric, max_points: 1, page_size: 1000 }),
    query.metric ?? "",
  );
  const loaded = useLoaded(() => readSeries(filters), JSON.stringify(filters));
  const groups = useMemo(
    () => [...groupSeries(loaded.value?.series ?? [], machines !== "apart")],
    [loaded.value, machines],
  );
  const isFiltered = Object.keys(filters).length > 0;
  return (
    <>
      <PageTitle title="History">
        {isFiltered && (
          <a class="end" href={linkTo("history")}>
            Clear the filters
          </a>
        )}
      </PageTitle>
      <Filters query={query} known={known.value?.series ?? []} />
      <Await loaded={loaded}>
        {({ series, next_page_token: more }) => (
          <>
            {groups.map(([key, group]) => (
              <SeriesCard key={key} group={group} reload={loaded.reload} />
            ))}
            {groups.length === 0 && (
              <Empty>
                {isFiltered ? "No history matches." : "There is no history yet. Each profile adds a point."}
              </Empty>
            )}
            {more && (
              <a href={linkWith({ page_size: Math.min(series.length + SERIES_AT_A_TIME, 1000) })}>
                Show more series
              </a>
            )}
          </>
        )}
      </Await>
    </>
  );
}
