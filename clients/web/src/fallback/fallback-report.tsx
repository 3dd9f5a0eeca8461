import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Fallback } from "../api/types";
import { Findings, willNotLoad } from "../check/findings";
import { opsOfFallback } from "../ops/op";
import { OpExplorer } from "../ops/op-explorer";
import { Card, Table } from "../parts/layout";
import { TestDoubleNotice } from "../parts/notices";
import { Causes, SourceTag } from "./causes";
import { percent } from "../format";

const LISTED_MODULES = 10;

export function FallbackReport({
  fallback,
  showsFindings = true,
}: {
  fallback: Fallback;
  showsFindings?: boolean;
}): JSX.Element {
  const ops = useMemo(() => opsOfFallback(fallback), [fallback]);
  const findings = showsFindings && <Findings of={fallback.findings ?? []} />;
  if (fallback.source === "predicted" && willNotLoad(fallback.findings))
    return <Card title="It will not load, so no op has a device">{findings}</Card>;
  return (
    <>
      {findings}
      {fallback.test_double && <TestDoubleNotice />}
      <Card title="Why ops are off the Neural Engine" aside={<SourceTag of={fallback} />}>
        <Causes of={fallback} />
      </Card>
      {fallback.modules && (
        <Card title="Off the Neural Engine, by module">
          <Table headings={["Module", ">Ops", ">Share of the cost", "Causes"]}>
            {fallback.modules.slice(0, LISTED_MODULES).map(({ name, count, cost_percent, causes }) => (
              <tr>
                <td class="name">
                  <code>{name}</code>
                </td>
                <td class="figure">{count}</td>
                <td class="figure">{percent(cost_percent)}</td>
                <td class="prose">{causes.join(", ")}</td>
              </tr>
            ))}
          </Table>
          {fallback.modules.length > LISTED_MODULES && (
            <p class="muted small">{`These are the costliest of ${fallback.modules.length}.`}</p>
          )}
        </Card>
      )}
      {ops.length > 0 && (
        <Card title="Ops" aside={<SourceTag of={fallback} />}>
          <OpExplorer ops={ops} remarks="Cause" />
        </Card>
      )}
    </>
  );
}
