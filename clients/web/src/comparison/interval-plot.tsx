import type { JSX } from "preact";
import type { Comparison } from "../api/types";
import { percent, rise } from "../format";

/** Each row has a scale of its own, on which half and double lie equally far from no change. */
export function IntervalPlot({ of, ratio }: { of: Comparison; ratio: number }): JSX.Element {
  const [low = ratio, high = ratio] = of.ci95 ?? [];
  const log = (value: number): number => Math.log(Math.max(value, 1e-3));
  const floor = log(1 + of.floor_percent / 100);
  const reach = 1.15 * Math.max(2 * floor, Math.abs(log(low)), Math.abs(log(high)), 0.01);
  const place = (value: number): number => 50 + (50 * value) / reach;
  const between = (from: number, to: number): Record<string, string> => ({
    left: `${place(from)}%`,
    right: `${100 - place(to)}%`,
  });
  return (
    <div class="row">
      <div class={`interval ${of.verdict}`} role="img" aria-label={`${rise(low)} to ${rise(high)}`}>
        <span class="floor" style={between(-floor, floor)} />
        <span class="zero" />
        <span class="range" style={between(log(low), log(high))} />
        <span class="estimate" style={{ left: `${place(log(ratio))}%` }} />
      </div>
      <span class="muted small">±{percent(of.floor_percent)}</span>
    </div>
  );
}
