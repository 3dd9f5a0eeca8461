import type uPlot from "uplot";
import type { Metric } from "../api/types";
import { METRICS, shortened } from "../format";
import { themeColor } from "../theme";
import { pointName, type Timeline } from "./timeline";

export const CHART_HEIGHT = 260;

// Machines differ by dashes as well as by colour.
const DASHES = [[], [7, 4], [2, 3], [10, 3, 2, 3]];
const LINE_COLORS = 5;

export function lineStyle(index: number): { color: string; dashes: number[] } {
  return { color: themeColor(`--line-${index % LINE_COLORS}`), dashes: DASHES[index % DASHES.length] ?? [] };
}

/** The places, and then three columns a line: its values, and the top and the bottom of its spread. */
export function chartData({ places, lines }: Timeline): uPlot.AlignedData {
  const columns = lines.flatMap(({ points }) => [
    points.map((point) => point?.value),
    points.map((point) => point?.high ?? point?.value),
    points.map((point) => point?.low ?? point?.value),
  ]);
  return [places.map((_, place) => place), ...columns];
}

/** A steady series must look steady, so the axis spans at least a tenth of its values. */
function valueRange(metric: Metric, lowest: number, highest: number): [number, number] {
  const margin = Math.max((highest - lowest) * 0.08, (highest * 0.1 - (highest - lowest)) / 2) || 1;
  return [
    Math.max(lowest - margin, 0),
    metric.endsWith("_percent") ? Math.min(highest + margin, 100) : highest + margin,
  ];
}

export function chartOptions({ places, lines }: Timeline, metric: Metric): Omit<uPlot.Options, "width"> {
  const axis = { stroke: themeColor("--muted"), font: "12px system-ui, sans-serif", ticks: { show: false } };
  const nameAt = (place: number): string => (places[place] ? shortened(pointName(places[place]), 13) : "");
  const edge: uPlot.Series = { width: 0, stroke: "transparent", points: { show: false } };
  return {
    height: CHART_HEIGHT,
    padding: [32, 36, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: true, y: false, dist: 5 } },
    scales: {
      x: { time: false, range: (_, from, to) => [Math.round(from) - 0.49, Math.round(to) + 0.49] },
      y: { range: (_, lowest, highest) => valueRange(metric, lowest, highest) },
    },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        space: 105,
        incrs: [1, 2, 5]
          .flatMap((step) => [1, 10, 100, 1e3, 1e4].map((power) => step * power))
          .sort((one, other) => one - other),
        values: (_, splits) => splits.map(nameAt),
      },
      {
        ...axis,
        grid: { stroke: themeColor("--rule"), width: 1 },
        size: (_, labels: string[] | null) =>
          20 + 7 * Math.max(...(labels ?? [""]).map(({ length }) => length)),
        values: (_, splits) => splits.map(METRICS[metric].format),
      },
    ],
    series: [
      {},
      ...lines.flatMap((_, index) => {
        const { color, dashes } = lineStyle(index);
        const width = places.length > 300 ? 1 : 2;
        return [
          {
            stroke: color,
            width,
            dash: dashes.map((length) => length * devicePixelRatio),
            points: { size: 6, fill: color },
          },
          edge,
          edge,
        ];
      }),
    ],
    bands: lines.map((_, index) => ({
      series: [3 * index + 2, 3 * index + 3],
      fill: `${lineStyle(index).color}30`,
    })),
  };
}
