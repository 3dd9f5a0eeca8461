// Figures as the text reports show them. What was not measured is a dash.

import { METRIC_TABLE } from "./api/tables";
import type { Metric } from "./api/types";

type Figure = number | null | undefined;

export const DASH = "–";

const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const signed = new Intl.NumberFormat("en", {
  signDisplay: "exceptZero",
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});

export function count(value: number, one: string, many = `${one}s`): string {
  return `${whole.format(value)} ${value === 1 ? one : many}`;
}

export function integer(value: number): string {
  return whole.format(value);
}

export function milliseconds(value: Figure): string {
  return value == null ? DASH : `${(value >= 100 ? whole : threeDigits).format(value)} ms`;
}

export function bytes(value: Figure): string {
  if (value == null) return DASH;
  if (value < 1000) return `${whole.format(value)} B`;
  const power = Math.min(Math.floor(Math.log10(value / 0.9995) / 3), 4);
  return `${threeDigits.format(value / 1000 ** power)} ${" kMGT".charAt(power)}B`;
}

/** Never rounds to 0% or 100% what is not. */
export function percent(value: Figure): string {
  if (value == null) return DASH;
  if (value > 0 && value < 0.1) return "<0.1%";
  return value < 100 && value > 99.9 ? ">99.9%" : `${value.toFixed(1)}%`;
}

/** "+8.0%" for 1.08. */
export function rise(ratio: Figure): string {
  return ratio == null ? DASH : `${signed.format((ratio - 1) * 100)}%`;
}

const FORMAT_OF_UNIT = { ms: milliseconds, bytes, percent };

export const METRICS = Object.fromEntries(
  Object.entries(METRIC_TABLE).map(([name, { title, unit }]) => [
    name,
    { title, format: FORMAT_OF_UNIT[unit] },
  ]),
) as Record<Metric, { title: string; format: (value: Figure) => string }>;

const SETTINGS: Record<string, string> = {
  all: "All units",
  cpu_only: "CPU only",
  cpu_and_gpu: "CPU and GPU",
  cpu_and_neural_engine: "CPU and ANE",
  neural_engine: "ANE alone",
};

export function setting(computeUnits: string): string {
  return SETTINGS[computeUnits] ?? computeUnits;
}

export function shortCommit(commit: string): string {
  return /^[0-9a-f]{40,}$/.test(commit) ? commit.slice(0, 8) : commit;
}

const dateOnly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function day(time: string): string {
  return dateOnly.format(new Date(time));
}

export function moment(time: string): string {
  return dateAndTime.format(new Date(time));
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function shapesText(shapes: Record<string, number[]> = {}): string {
  return Object.entries(shapes)
    .map(([name, shape]) => `${name} ${shape.join("×")}`)
    .join(", ");
}
