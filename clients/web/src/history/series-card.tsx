import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { apiPath, get } from "../api/client";
import type { ChangePoint, Job, Point, Series } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { count, METRICS, moment } from "../format";
import { Commit, EngineTag, Tag } from "../parts/labels";
import { Card, Table } from "../parts/layout";
import { linkTo, useParameter } from "../route";
import { ChangeSize } from "./change-size";
import { Chart } from "./chart";
import { causeOf, CompareLink, MarkButtons, rangeOf } from "./change-parts";
import { jobsOf, type Pick, picksOf } from "./marks";
import { type Line, pointName, timelineOf, variantOf } from "./timeline";

const LISTED_CHANGES = 4;

/** A point does not say where its commit lives, but its job does. */
function CommitOfJob({ commit, job }: { commit: string; job: string }): JSX.Element {
  const loaded = useLoaded(() => get<Job>(apiPath("jobs", job), { ops: "false", samples: "false" }), job);
  return <Commit commit={commit} repository={loaded.value?.request.context?.repository} />;
}

function PointName({ of }: { of: Point | ChangePoint }): JSX.Element {
  return of.commit === null ? <>{moment(of.time)}</> : <CommitOfJob commit={of.commit} job={of.job} />;
}

function ChangeRow(props: {
  change: ChangePoint;
  line: Line;
  namesMachine: boolean;
  reload: () => void;
}): JSX.Element {
  const {
    change,
    line: { series },
  } = props;
  return (
    <tr>
      <td class="prose">
        {change.drift && `A slow drift over ${change.drift.commits} commits, from `}
        <PointName of={change} />
        {props.namesMachine && <span class="muted"> on {series.machine}</span>}
        <p class="muted small">{rangeOf(change)}</p>
      </td>
      <td>
        <ChangeSize of={change} metric={series.metric} />
      </td>
      <td class="muted prose">
        {causeOf(change)}
        {change.diff?.summary && <p class="small">{change.diff.summary}</p>}
      </td>
      <td>
        <CompareLink change={change} />
      </td>
      <td>
        <MarkButtons change={change} reload={props.reload} />
      </td>
    </tr>
  );
}

/** Gives a short name for a card's own parameters in the address. */
function tagOf(key: string): string {
  let hash = 0;
  for (const letter of key) hash = (hash * 31 + letter.charCodeAt(0)) >>> 0;
  return hash.toString(36);
}

export function SeriesCard({
  id,
  group,
  reload,
}: {
  id: string;
  group: [Series, ...Series[]];
  reload: () => void;
}): JSX.Element {
  const [first] = group;
  const { format } = METRICS[first.metric];
  const timeline = useMemo(() => timelineOf(group), [group]);
  // The address names points by their jobs, which stay true when more runs arrive.
  const [pickedJobs, setPickedJobs] = useParameter(`picks-${tagOf(id)}`);
  const [zoom, setZoom] = useParameter(`zoom-${tagOf(id)}`);
  const picks = useMemo(() => picksOf(timeline, pickedJobs), [timeline, pickedJobs]);
  const setPicks = (next: Pick[]): void => setPickedJobs(jobsOf(timeline, next));
  const [from, to] = picksOf(timeline, zoom);
  const last = timeline.places.length - 1;
  const keepZoom = (start: number, end: number): void => {
    const jobs =
      start <= 0 && end >= last ? "" : [start, end].map((place) => timeline.places[place]?.job).join(" ");
    if (jobs !== zoom) setZoom(jobs);
  };
  const [listsAll, setListsAll] = useState(false);

  const pick = (next: Pick): void => {
    const others = picks.filter(({ line, place }) => line !== next.line || place !== next.place);
    setPicks(others.length < picks.length ? others : [...picks.slice(-1), next]);
  };
  const picked = picks
    .toSorted((one, other) => one.place - other.place)
    .flatMap(({ line, place }) => timeline.lines[line]?.points[place] ?? []);
  const changes = timeline.lines
    .flatMap((line) => line.series.change_points.map((change) => ({ line, change })))
    .reverse()
    .sort((one, other) => other.change.time.localeCompare(one.change.time));
  const osChanges = timeline.lines
    .flatMap(({ series, points, osChanges: own }) =>
      own
        .slice(-LISTED_CHANGES)
        .map(
          ({ place, from, to }) =>
            `${series.machine} went from OS build ${from} to ${to} at ${points[place] ? pointName(points[place]) : ""}.`,
        ),
    )
    .join(" ");

  const aside = (
    <>
      <span class="muted">
        {[first.project, ...variantOf(first), ...(group.length === 1 ? [first.machine] : [])].join(" · ")}
      </span>
      <EngineTag engine={first.engine} />
      {group.some(({ points }) => points.some((point) => point.imported)) && <Tag>has imports</Tag>}
      {group.length === 1 && (
        <span class="end">
          <span class="muted">Latest</span> <span class="lead">{format(first.points.at(-1)?.value)}</span>
        </span>
      )}
    </>
  );
  return (
    <Card title={first.benchmark} aside={aside}>
      <Chart
        timeline={timeline}
        metric={first.metric}
        picks={picks}
        onPick={pick}
        zoom={[from?.place ?? 0, to?.place ?? last]}
        onZoom={keepZoom}
      />
      {picked.length > 0 && (
        <div class="row picks">
          {picked.map((point) => (
            <span>
              <PointName of={point} />: <a href={linkTo("jobs", point.job)}>{format(point.value)}</a>
            </span>
          ))}
          {picked.length === 2 ? (
            <a
              class="button primary end"
              href={linkTo("compare", "", { base: picked[0]?.job, candidate: picked[1]?.job })}
            >
              Compare these two
            </a>
          ) : (
            <span class="muted end">Pick one more to compare.</span>
          )}
        </div>
      )}
      {changes.length > 0 && (
        <Table headings={["Change point", "Level", "Why", "Before and after", "Mark as"]}>
          {changes.slice(0, listsAll ? undefined : LISTED_CHANGES).map(({ line, change }) => (
            <ChangeRow
              key={change.id}
              change={change}
              line={line}
              namesMachine={group.length > 1}
              reload={reload}
            />
          ))}
        </Table>
      )}
      {changes.length > LISTED_CHANGES && !listsAll && (
        <p>
          <button class="link" onClick={() => setListsAll(true)}>
            All {count(changes.length, "change point")}
          </button>
        </p>
      )}
      <p class="muted small">{osChanges}</p>
    </Card>
  );
}
