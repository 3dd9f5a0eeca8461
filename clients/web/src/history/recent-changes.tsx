import type { JSX } from "preact";
import type { ChangeList } from "../api/types";
import { METRICS } from "../format";
import { EngineTag, Tag } from "../parts/labels";
import { Table } from "../parts/layout";
import { Empty, Notice } from "../parts/notices";
import { linkTo } from "../route";
import { ChangeSize } from "./change-size";
import { causeOf, CompareLink, MarkButtons, rangeOf } from "./change-parts";
import { variantOf } from "./timeline";

export function RecentChanges({
  list: { changes, unmatched },
  reload,
}: {
  list: ChangeList;
  reload?: () => void;
}): JSX.Element {
  if (unmatched !== undefined) return <Notice kind="warning">Nothing was searched. {unmatched}</Notice>;
  if (changes.length === 0) return <Empty>No benchmark has moved to a new level.</Empty>;
  return (
    <Table
      headings={["Benchmark", "Metric", "Change", "At", "Series", ...(reload ? ["Runs", "Mark as"] : [])]}
    >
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
            <td class="prose">
              <ChangeSize of={change} metric={metric} /> {change.mark !== "none" && <Tag>{change.mark}</Tag>}
            </td>
            <td class="prose">
              {change.drift && "A slow drift "}
              {rangeOf(change)}
              <p class="muted small">
                {causeOf(change)} {change.diff?.summary}
              </p>
            </td>
            <td class="muted prose">
              <EngineTag engine={series.engine} /> {[...variantOf(series), series.machine].join(" · ")}
            </td>
            {reload && (
              <>
                <td>
                  <CompareLink change={change} />
                </td>
                <td>
                  <MarkButtons change={change} reload={reload} />
                </td>
              </>
            )}
          </tr>
        );
      })}
    </Table>
  );
}
