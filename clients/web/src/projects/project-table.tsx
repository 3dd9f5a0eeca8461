import type { JSX } from "preact";

import type { Project } from "../api/types";
import { METRICS } from "../format";
import { GateTag } from "../gates/gates";
import { causeOf, CompareLink, MarkButtons, rangeOf } from "../history/change-parts";
import { ChangeSize } from "../history/change-size";
import { variantOf } from "../history/timeline";
import { EngineTag } from "../parts/labels";
import { Table } from "../parts/layout";
import { linkTo } from "../route";
import { Sparkline } from "./sparkline";

type Cell = Project["rows"][number]["machines"][number];

function MachineCell({ series, failed_gates, reload }: Cell & { reload: () => void }): JSX.Element {
  const [latest, change] = [series.points.at(-1), series.change_points.at(-1)];
  return (
    <div class={failed_gates.length > 0 ? "stack tight not-passed" : "stack tight"}>
      <div class="row">
        <a href={linkTo("jobs", latest?.job)}>
          <strong>{METRICS[series.metric].format(latest?.value)}</strong>
        </a>
        <Sparkline values={series.points.map(({ value }) => value)} />
      </div>
      {failed_gates.map((gate) => (
        <p title={gate.detail}>
          <GateTag gate={gate} />
        </p>
      ))}
      {change && (
        <>
          <p>
            <ChangeSize of={change} metric={series.metric} />
          </p>
          <p class="muted small">
            It changed {rangeOf(change)}. {causeOf(change)} {change.diff?.summary}
          </p>
          <p class="small">
            <CompareLink change={change} /> <MarkButtons change={change} reload={reload} />
          </p>
        </>
      )}
    </div>
  );
}

export function ProjectTable({ project, reload }: { project: Project; reload: () => void }): JSX.Element {
  return (
    <Table headings={["Benchmark", ...project.machines.map((name) => ` ${name}`)]}>
      {project.rows.map(({ machines: cells }) => {
        const series = cells[0]?.series;
        if (!series) return null;
        const { benchmark, metric, branch, compute_units, engine } = series;
        return (
          <tr class="from-top">
            <th scope="row">
              <a
                href={linkTo("history", "", {
                  project: series.project,
                  benchmark,
                  metric,
                  branch,
                  compute_units,
                })}
              >
                {benchmark}
              </a>
              <p class="muted small">{variantOf(series).join(" · ")}</p>
              <EngineTag engine={engine} />
            </th>
            {project.machines.map((machine) => {
              const cell = cells.find((one) => one.series.machine === machine);
              return <td class="prose">{cell && <MachineCell {...cell} reload={reload} />}</td>;
            })}
          </tr>
        );
      })}
    </Table>
  );
}
