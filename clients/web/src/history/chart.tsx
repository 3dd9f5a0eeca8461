import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import type { Metric } from "../api/types";
import { count, METRICS, moment } from "../format";
import { useStore } from "../store";
import { theme } from "../theme";
import { CHART_HEIGHT, chartData, chartOptions, lineStyle } from "./chart-options";
import { drawMarks, type Pick } from "./marks";
import { pointName, type Timeline } from "./timeline";

const RECENT_POINTS = 20;

interface Props {
  timeline: Timeline;
  metric: Metric;
  picks: Pick[];
  onPick: (pick: Pick) => void;
  /** The first and the last place to show when it is first drawn. */
  zoom: [number, number];
  onZoom: (from: number, to: number) => void;
}

function nearestTo(chart: uPlot, { lines }: Timeline): Pick | null {
  const { idx: place, top = 0 } = chart.cursor;
  if (place == null) return null;
  const distances = lines.map(({ points }) =>
    points[place] ? Math.abs(chart.valToPos(points[place].value, "y") - top) : Infinity,
  );
  return { place, line: distances.indexOf(Math.min(...distances)) };
}

function Readout({
  timeline,
  metric,
  at,
}: {
  timeline: Timeline;
  metric: Metric;
  at: Pick | null;
}): JSX.Element {
  const line = at && timeline.lines[at.line];
  const point = at && line?.points[at.place];
  if (!point)
    return <>Drag to zoom. Click two points to compare them. The arrow keys and Enter do the same.</>;
  const { format } = METRICS[metric];
  const parts = [
    point.low !== null && `launches from ${format(point.low)} to ${format(point.high)}`,
    point.commit !== null && pointName(point),
    moment(point.time),
    timeline.lines.length > 1 && line.series.machine,
    point.suspect && "suspect timing",
    point.imported && "imported",
  ];
  return (
    <>
      <strong>{format(point.value)}</strong> {parts.filter(Boolean).join(" · ")}
    </>
  );
}

export function Chart(props: Props): JSX.Element {
  const { timeline, metric } = props;
  const last = timeline.places.length - 1;
  const box = useRef<HTMLDivElement>(null);
  const chart = useRef<uPlot>(null);
  const latest = useRef(props);
  latest.current = props;
  const [pointed, setPointed] = useState<Pick | null>(null);
  const [shown, setShown] = useState(props.zoom);
  const currentTheme = useStore(theme);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const hooks: uPlot.Hooks.Arrays = {
      draw: [(self) => drawMarks(self, timeline, latest.current.picks)],
      setCursor: [(self) => setPointed(nearestTo(self, timeline))],
      setScale: [
        ({ scales: { x } }) => {
          const range: [number, number] = [Math.round(x?.min ?? 0), Math.round(x?.max ?? last)];
          setShown(range);
          latest.current.onZoom(...range);
        },
      ],
    };
    const created = new uPlot(
      { ...chartOptions(timeline, metric), width: element.clientWidth, hooks },
      chartData(timeline),
      element,
    );
    chart.current = created;
    created.setScale("x", { min: Math.min(shown[0], last), max: Math.min(shown[1], last) });
    // After a drag, uPlot holds the click back.
    created.over.addEventListener("click", (event) => {
      created.setCursor({ left: event.offsetX, top: event.offsetY });
      const pick = nearestTo(created, timeline);
      if (pick) latest.current.onPick(pick);
    });
    const resizing = new ResizeObserver(() =>
      created.setSize({ width: element.clientWidth, height: CHART_HEIGHT }),
    );
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      created.destroy();
    };
  }, [timeline, currentTheme]);
  useLayoutEffect(() => {
    if (chart.current?.status) chart.current.redraw(false);
  }, [props.picks]);

  const [from, to] = shown;
  const show = (middle: number, span: number): void => {
    const min = Math.round(Math.max(Math.min(middle - span / 2, last - span), 0));
    chart.current?.setScale("x", { min, max: Math.min(min + Math.ceil(span), last) });
  };
  const zoom = (factor: number): void =>
    show(pointed?.place ?? (from + to) / 2, Math.max((to - from) * factor, 2));

  const onKey = (event: KeyboardEvent): void => {
    const { place, line } = pointed ?? { place: to + 1, line: 0 };
    const moveTo = (target: number, wantedLine: number): void => {
      const next = Math.min(Math.max(target, 0), last);
      if (next < from || next > to) show(next, to - from);
      // The scale changes in a microtask, which also moves the cursor.
      queueMicrotask(() => {
        const hasPoint = timeline.lines.map(({ points }) => points[next] !== undefined);
        chart.current?.setCursor({ left: chart.current.valToPos(next, "x"), top: 0 });
        setPointed({ place: next, line: hasPoint[wantedLine] ? wantedLine : hasPoint.indexOf(true) });
      });
    };
    const act: (() => void) | undefined = {
      ArrowLeft: () => moveTo(place - 1, line),
      ArrowRight: () => moveTo(place + 1, line),
      ArrowUp: () => moveTo(place, (line + 1) % timeline.lines.length),
      Home: () => moveTo(0, line),
      End: () => moveTo(last, line),
      Enter: () => {
        if (pointed) props.onPick(pointed);
      },
    }[event.key];
    if (!act || event.altKey || event.metaKey) return;
    event.preventDefault();
    act();
  };

  const isWhole = from <= 0 && to >= last;
  return (
    <div class="stack tight">
      <div
        ref={box}
        class="chart"
        tabIndex={0}
        role="application"
        aria-label={`Chart of ${count(last + 1, "point")}`}
        onKeyDown={onKey}
      />
      <div class="row">
        <p class="caption grows" role="status">
          <Readout timeline={timeline} metric={metric} at={pointed} />
        </p>
        {last >= RECENT_POINTS && (
          <button onClick={() => show(last, RECENT_POINTS - 1)}>Latest {RECENT_POINTS}</button>
        )}
        <button disabled={to - from <= 2} onClick={() => zoom(0.5)}>
          Zoom in
        </button>
        <button disabled={isWhole} onClick={() => zoom(2)}>
          Zoom out
        </button>
        <button disabled={isWhole} onClick={() => show(0, last)}>
          Show all
        </button>
      </div>
      {timeline.lines.length > 1 && (
        <ul class="row" aria-label="Machines">
          {timeline.lines.map(({ series }, index) => (
            <li>
              <svg width="28" height="10" aria-hidden="true">
                <path
                  d="M0 5h28"
                  stroke={lineStyle(index).color}
                  stroke-width="2"
                  stroke-dasharray={lineStyle(index).dashes.join(" ")}
                />
              </svg>{" "}
              {series.machine}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
