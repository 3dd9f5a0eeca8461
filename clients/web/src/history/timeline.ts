import type { Point, Series } from "../api/types";
import { day, setting, shortCommit } from "../format";

/** The lines of one chart, on a shared axis of commits. */
export interface Timeline {
  /** A point from each place on the axis. */
  places: Point[];
  lines: Line[];
}

export interface Line {
  series: Series;
  /** By place, with holes where only another machine has one. */
  points: (Point | undefined)[];
  placeOfJob: Map<string, number>;
  osChanges: { place: number; from: string; to: string }[];
}

export function pointName({ commit, time }: Pick<Point, "commit" | "time">): string {
  return commit === null ? day(time) : shortCommit(commit);
}

/** What tells a series from the others of its benchmark, but for its machine and engine. */
export function variantOf(series: Series): string[] {
  return [
    setting(series.compute_units),
    ...(series.branch === null ? [] : [`branch ${series.branch}`]),
    ...(series.function === null ? [] : [`function ${series.function}`]),
    ...Object.entries(series.shapes).map(([name, shape]) => `${name} ${shape.join("×")}`),
    ...Object.entries(series.engine_options).map(([name, value]) => `${name} ${String(value)}`),
  ];
}

export function groupSeries(all: Series[], overlaysMachines: boolean): Map<string, [Series, ...Series[]]> {
  const groups = new Map<string, [Series, ...Series[]]>();
  for (const series of all) {
    const key = JSON.stringify([
      series.project,
      series.benchmark,
      series.engine,
      variantOf(series),
      overlaysMachines || series.machine,
    ]);
    const group = groups.get(key);
    if (group) group.push(series);
    else groups.set(key, [series]);
  }
  return groups;
}

/** Machines meet at a commit. Each further run of a commit takes a place of its own. */
function keyed(points: Point[]): [string, Point][] {
  const runs = new Map<string, number>();
  return points.map((point) => {
    const revision = point.commit ?? point.job;
    runs.set(revision, (runs.get(revision) ?? 0) + 1);
    return [`${runs.get(revision) ?? 0} ${revision}`, point];
  });
}

export function timelineOf(group: Series[]): Timeline {
  const keyedPoints = group.map((series) => keyed(series.points));
  // A commit stands where it was first measured, so that a machine that runs it later moves no other's points.
  const earliest = new Map<string, Point>();
  for (const [key, point] of keyedPoints.flat()) {
    if (point.time < (earliest.get(key)?.time ?? "~")) earliest.set(key, point);
  }
  const axis = [...earliest].sort(
    ([, one], [, other]) => Number(one.time > other.time) - Number(one.time < other.time),
  );
  const lines = group.map((series, index): Line => {
    const own = new Map(keyedPoints[index]);
    const points = axis.map(([key]) => own.get(key));
    const placeOfJob = new Map(points.flatMap((point, place) => (point ? [[point.job, place]] : [])));
    const osChanges = series.points.flatMap(({ job, os_build: to }, step) => {
      const from = series.points[step - 1]?.os_build ?? to;
      return from === to ? [] : [{ place: placeOfJob.get(job) ?? 0, from, to }];
    });
    return { series, points, placeOfJob, osChanges };
  });
  return { places: axis.map(([, point]) => point), lines };
}
