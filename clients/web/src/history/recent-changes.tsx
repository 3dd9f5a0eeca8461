import type { JSX } from "preact";
import type { ChangeList } from "../api/types";
import { METRICS } from "../format";
import { EngineTag, Tag } from "../parts/labels";
import { Table } from "../parts/layout";
import { Empty, Notice } from "../parts/notices";
import { linkTo } from "../route";
import { ChangeSize } from "./change-size";
import { pointName, variantOf } from "./timeline";

export function RecentChanges({ list: { changes, unmatched } }: { list: ChangeList }): JSX.Element {
  if (unmatched !== undefined) return <Notice kind="warning">Nothing was searched. {unmatched}</Notice>;
  if (changes.length === 0) return <Empty>No benchmark has moved to a new level.</Empty>;
  return (
    <Table headings={["Benchmark", "Metric", "Change", "At", "Series"]}>
      {changes.map(({ series, change_point: change }) => {
        const { project, benchmark, metric, branch, compute_units } = series;
        return (
          <tr>
            <td class="name">
              <a href={linkTo("history", "", { project, benchmark, metric, branch, compute_units })}>
                {benchmark}
              </a>
            </td>
            <td>{METRICS[metric].title}</td>
            <td>
              <ChangeSize of={change} metric={metric} /> {change.mark !== "none" && <Tag>{change.mark}</Tag>}
            </td>
            <td class="name short">
              {change.drift && "slow drift from "}
              <code>{pointName(change)}</code>
            </td>
            <td class="muted">
              <EngineTag engine={series.engine} /> {[...variantOf(series), series.machine].join(" · ")}
            </td>
          </tr>
        );
      })}
    </Table>
  );
}
