import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { apiPath, get, post } from "../api/client";
import type { ChangePoint, Job, Point, Series } from "../api/types";
import { useAction } from "../api/use-action";
import { useLoaded } from "../api/use-loaded";
import { count, METRICS, moment } from "../format";
import { Commit, EngineTag, Tag } from "../parts/labels";
import { Card, Table } from "../parts/layout";
import { Notice } from "../parts/notices";
import { linkTo } from "../route";
import { ChangeSize } from "./change-size";
import { Chart } from "./chart";
import type { Pick } from "./marks";
import { type Line, pointName, timelineOf, variantOf } from "./timeline";

const CAUSES: Record<string, string> = {
  model: "a new model",
  placement: "a new placement",
  os_build: "a new OS build",
};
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
  const action = useAction();
  const before = series.points[series.points.findIndex(({ job }) => job === change.job) - 1];
  const mark = (name: string): void =>
    action.run(() =>
      post(apiPath("changes", change.id, "mark"), { mark: change.mark === name ? "none" : name }).then(
        props.reload,
      ),
    );
  return (
    <tr>
      <td class="name">
        {change.drift && `A slow drift over ${change.drift.commits} commits, from `}
        <PointName of={change} />
        {props.namesMachine && <span class="muted"> on {series.machine}</span>}
      </td>
      <td>
        <ChangeSize of={change} metric={series.metric} />
      </td>
      <td class="muted">
        {change.changed_with.map((cause) => CAUSES[cause]).join(", ") || "nothing known"}
        {change.diff?.summary && <p class="small">{change.diff.summary}</p>}
      </td>
      <td>
        <a
          href={linkTo("compare", "", { base: before?.job, candidate: change.drift?.last_job ?? change.job })}
        >
          Compare
        </a>
      </td>
      <td>
        {["intended", "noise"].map((name) => (
          <button class="toggle" aria-pressed={change.mark === name} onClick={() => mark(name)}>
            {name}
          </button>
        ))}
        {action.error !== null && <Notice kind="error">{action.error}</Notice>}
      </td>
    </tr>
  );
}

export function SeriesCard({
  group,
  reload,
}: {
  group: [Series, ...Series[]];
  reload: () => void;
}): JSX.Element {
  const [first] = group;
  const { format } = METRICS[first.metric];
  const timeline = useMemo(() => timelineOf(group), [group]);
  const [picks, setPicks] = useState<Pick[]>([]);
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
      <Chart timeline={timeline} metric={first.metric} picks={picks} onPick={pick} />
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
        <Table headings={["Change point", "Level", "Came with", "Before and after", "Mark as"]}>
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
