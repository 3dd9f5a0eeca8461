import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Device } from "../api/types";
import { percent } from "../format";
import { DeviceName } from "../parts/labels";
import { DEVICES } from "../parts/share-bar";
import type { Op } from "./op";

const WIDTH = 1000;
// An op that costs nothing can still split the graph, so it has to be seen.
const LEAST_WIDTH = 1.2;

interface Span {
  op: Op;
  start: number;
  width: number;
}

function spansOf(ops: Op[], isByCost: boolean): Span[] {
  const weight = (op: Op): number => (isByCost ? (op.costPercent ?? 0) : 1);
  const scale = WIDTH / ops.reduce((sum, op) => sum + weight(op), 0);
  let end = 0;
  return ops.map((op) => {
    const width = weight(op) * scale;
    end += width;
    return { op, start: end - width, width };
  });
}

function outline({ start, width }: Span): string {
  const drawn = Math.max(width, LEAST_WIDTH);
  return `M${Math.min(start, WIDTH - drawn).toFixed(2)} 0h${drawn.toFixed(2)}v1h-${drawn.toFixed(2)}z`;
}

interface Lane {
  device: Device | null;
  share: number;
  /** Neighbours take turns at two shades. */
  shades: string[];
}

function lanesOf(spans: Span[]): Lane[] {
  return [...DEVICES, null]
    .map((device) => {
      const own = spans.filter(({ op }) => op.device === device);
      const shades = [0, 1].map((shade) =>
        own
          .filter((_, index) => index % 2 === shade)
          .map(outline)
          .join(""),
      );
      return { device, shades, share: (own.reduce((sum, { width }) => sum + width, 0) / WIDTH) * 100 };
    })
    .filter(({ device, share }) => device !== null || share > 0);
}

interface Props {
  ops: Op[];
  isByCost: boolean;
  marked?: Op;
  onPoint: (op?: Op) => void;
  onSelect: (op?: Op) => void;
}

/** A lane for each device, so that an op's place says what its colour does. */
export function OpStrip({ ops, isByCost, marked, onPoint, onSelect }: Props): JSX.Element {
  const spans = useMemo(() => spansOf(ops, isByCost), [ops, isByCost]);
  const lanes = useMemo(() => lanesOf(spans), [spans]);
  const markedSpan = marked && spans[marked.number - 1];

  const opAt = (event: MouseEvent): Op | undefined => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const place = ((event.clientX - box.left) / box.width) * WIDTH;
    return spans.findLast(({ start }) => start <= place)?.op;
  };

  return (
    <div
      class="strip"
      role="img"
      aria-label={`Ops in execution order, sized by ${isByCost ? "cost" : "count"}`}
    >
      {lanes.map(({ device, shades, share }) => (
        <>
          <DeviceName device={device} />
          <svg
            class={device ?? "none"}
            viewBox={`0 0 ${WIDTH} 1`}
            preserveAspectRatio="none"
            onMouseMove={(event) => onPoint(opAt(event))}
            onMouseLeave={() => onPoint()}
            onClick={(event) => onSelect(opAt(event))}
          >
            {shades.map((shape) => (
              <path d={shape} />
            ))}
            {markedSpan?.op.device === device && <path class="marked" d={outline(markedSpan)} />}
          </svg>
          <span class="figure muted">{percent(Number(share.toFixed(6)))}</span>
        </>
      ))}
    </div>
  );
}
