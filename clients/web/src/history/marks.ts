// What is drawn over a history chart's lines.

import uPlot from "uplot";
import { rise, shortened } from "../format";
import { themeColor } from "../theme";
import type { Timeline } from "./timeline";

export interface Pick {
  line: number;
  place: number;
}

export function jobsOf({ lines }: Timeline, picks: Pick[]): string {
  return picks.map(({ line, place }) => lines[line]?.points[place]?.job).join(" ");
}

export function picksOf({ lines }: Timeline, jobs: string): Pick[] {
  return jobs.split(" ").flatMap((job) => {
    const line = lines.findIndex(({ placeOfJob }) => placeOfJob.has(job));
    const place = lines[line]?.placeOfJob.get(job);
    return place === undefined ? [] : [{ line, place }];
  });
}

interface Rule {
  place: number;
  color: string;
  dashes: number[];
  label: string;
}

function drawRules(chart: uPlot, rules: Rule[], labelY: number): void {
  const { ctx, bbox } = chart;
  let labelsEnd = 0;
  for (const { place, color, dashes, label } of rules.sort((one, other) => one.place - other.place)) {
    // Between the last point at the old level and the first at the new.
    const x = chart.valToPos(place - 0.5, "x", true);
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    ctx.strokeStyle = ctx.fillStyle = color;
    ctx.setLineDash(dashes.map((length) => length * uPlot.pxRatio));
    ctx.beginPath();
    ctx.moveTo(x, bbox.top);
    ctx.lineTo(x, bbox.top + bbox.height);
    ctx.stroke();
    const width = ctx.measureText(label).width;
    const start = Math.min(x - width / 2, ctx.canvas.width - width);
    if (start < labelsEnd) continue;
    ctx.fillText(label, start, labelY);
    labelsEnd = start + width + 6 * uPlot.pxRatio;
  }
}

export function drawMarks(chart: uPlot, { lines }: Timeline, picks: Pick[]): void {
  const { ctx, bbox } = chart;
  const pixel = uPlot.pxRatio;
  const [quiet, bad, good] = [themeColor("--muted"), themeColor("--bad"), themeColor("--good")];
  ctx.save();
  ctx.font = `600 ${11 * pixel}px system-ui, sans-serif`;
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  ctx.lineWidth = pixel;

  const systems = lines.flatMap(({ osChanges }) =>
    osChanges.map(({ place, to }) => ({
      place,
      color: quiet,
      dashes: [2, 4],
      label: `OS ${shortened(to, 16)}`,
    })),
  );
  drawRules(chart, systems, bbox.top - 22 * pixel);
  const changes = lines.flatMap(({ series, placeOfJob }) =>
    series.change_points.map((change) => ({
      place: placeOfJob.get(change.job) ?? 0,
      color: change.mark !== "none" ? quiet : change.is_worse ? bad : good,
      dashes: [],
      label: `${change.after > change.before ? "▲" : "▼"} ${change.before > 0 ? rise(change.after / change.before) : ""}${change.drift ? " in a slow drift" : ""}`,
    })),
  );
  drawRules(chart, changes, bbox.top - 8 * pixel);

  ctx.setLineDash([]);
  ctx.strokeStyle = themeColor("--text");
  ctx.lineWidth = 2 * pixel;
  for (const { line, place } of picks) {
    const x = chart.valToPos(place, "x", true);
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    ctx.beginPath();
    ctx.arc(x, chart.valToPos(lines[line]?.points[place]?.value ?? 0, "y", true), 7 * pixel, 0, 2 * Math.PI);
    ctx.stroke();
  }
  ctx.restore();
}
