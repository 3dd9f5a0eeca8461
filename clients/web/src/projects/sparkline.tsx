import type { JSX } from "preact";

const [WIDTH, HEIGHT] = [84, 24];

/** A steady series must look steady, so the height spans at least a tenth of its values. */
export function Sparkline({ values }: { values: number[] }): JSX.Element | null {
  if (values.length < 2) return null;
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  const span = Math.max(highest - lowest, highest / 10) || 1;
  const yOf = (value: number): number =>
    HEIGHT / 2 - ((value - (lowest + highest) / 2) / span) * (HEIGHT - 4);
  const points = values.map((value, index) => `${(index / (values.length - 1)) * WIDTH},${yOf(value)}`);
  return (
    <svg class="sparkline" width={WIDTH} height={HEIGHT} aria-hidden="true">
      <polyline points={points.join(" ")} />
    </svg>
  );
}
