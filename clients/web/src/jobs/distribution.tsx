import type { JSX } from "preact";
import type { Measurement } from "../api/types";
import { count, milliseconds } from "../format";
import { Tag } from "../parts/labels";
import { Facts } from "../parts/layout";

const BINS = 72;

/** One stall must not squeeze all else into the first bin, so the slowest few share the last. */
function axisOf(samples: number[]): [number, number] {
  const sorted = Float64Array.from(samples).sort();
  const at = (share: number): number => sorted[Math.round(share * (sorted.length - 1))] ?? 0;
  const [low, high] = [at(0), Math.min(at(1), at(0.9) + 2 * (at(0.9) - at(0)))];
  const margin = (high - low || high || 1) * 0.03;
  return [Math.max(low - margin, 0), high + margin];
}

function Histogram({
  samples,
  median,
  axis: [low, high],
}: {
  samples: number[];
  median: number;
  axis: [number, number];
}): JSX.Element {
  const place = (value: number): number => Math.min(((value - low) / (high - low)) * BINS, BINS - 0.5);
  const heights = new Array<number>(BINS).fill(0);
  for (const sample of samples) {
    const bin = Math.floor(place(sample));
    heights[bin] = (heights[bin] ?? 0) + 1;
  }
  const tallest = Math.max(...heights);
  const bars = heights.map((height, bin) =>
    height > 0 ? `M${bin + 0.08} 1v-${Math.max(height / tallest, 0.04)}h0.84V1z` : "",
  );
  return (
    <svg class="histogram" viewBox={`0 0 ${BINS} 1`} preserveAspectRatio="none" aria-hidden="true">
      <path class="bars" d={bars.join("")} />
      <path class="median" d={`M${place(median)} 0v1`} />
    </svg>
  );
}

export function Distribution({
  measurement: { launches, predict },
}: {
  measurement: Measurement;
}): JSX.Element {
  const timed = launches.filter((launch) => launch.predict_ms);
  const axis = axisOf(timed.flatMap((launch) => launch.predict_ms ?? []));
  const [low, high] = axis;
  return (
    <>
      <Facts
        isLarge
        of={[
          ["Median of the launches", milliseconds(predict?.median_ms)],
          ["Fastest", milliseconds(predict?.min_ms)],
          ["95% within", predict?.p95_ms != null && milliseconds(predict.p95_ms)],
          ["Slowest", milliseconds(predict?.max_ms)],
        ]}
      />
      <div class="distribution">
        {timed.map((launch, index) => (
          <>
            <div>
              <strong>{milliseconds(launch.median_ms)}</strong>{" "}
              {launch.disturbed && <Tag tone="doubt">disturbed</Tag>}
              <p class="muted small">
                Launch {index + 1}, {count(launch.predict_ms?.length ?? 0, "run")}
              </p>
            </div>
            <Histogram samples={launch.predict_ms ?? []} median={launch.median_ms ?? low} axis={axis} />
          </>
        ))}
        <span />
        <div class="axis">
          <span>{milliseconds(low)}</span>
          <span>{milliseconds((low + high) / 2)}</span>
          <span>
            {(predict?.max_ms ?? 0) > high && "≥ "}
            {milliseconds(high)}
          </span>
        </div>
      </div>
    </>
  );
}
