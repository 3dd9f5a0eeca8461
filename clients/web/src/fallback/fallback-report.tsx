import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Fallback } from "../api/types";
import { Findings, willNotLoad } from "../check/findings";
import { opsOfFallback } from "../ops/op";
import { OpExplorer } from "../ops/op-explorer";
import { Card } from "../parts/layout";
import { TestDoubleNotice } from "../parts/notices";
import { Causes, SourceTag } from "./causes";

export function FallbackReport({ fallback }: { fallback: Fallback }): JSX.Element {
  const ops = useMemo(() => opsOfFallback(fallback), [fallback]);
  const findings = <Findings of={fallback.findings ?? []} />;
  if (fallback.source === "predicted" && willNotLoad(fallback.findings))
    return <Card title="It will not load, so no op has a device">{findings}</Card>;
  return (
    <>
      {findings}
      {fallback.test_double && <TestDoubleNotice />}
      <Card title="Why ops are off the Neural Engine" aside={<SourceTag of={fallback} />}>
        <Causes of={fallback} />
      </Card>
      {ops.length > 0 && (
        <Card title="Ops" aside={<SourceTag of={fallback} />}>
          <OpExplorer ops={ops} remarks="Cause" />
        </Card>
      )}
    </>
  );
}
