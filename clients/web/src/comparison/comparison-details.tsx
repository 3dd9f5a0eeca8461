import type { JSX } from "preact";
import type { Comparison, ComparisonReport } from "../api/types";
import { count, METRICS, milliseconds, percent, rise, setting } from "../format";
import { DeviceName, Status, Tag } from "../parts/labels";
import { Card, Table } from "../parts/layout";
import { LongTable } from "../parts/long-table";
import { Empty, Notice } from "../parts/notices";
import { IntervalPlot } from "./interval-plot";
import { DiffCard } from "./diff-card";

const METHODS = {
  interleaved: "Pairs of fresh processes took turns.",
  sequential: "Each pair's processes ran one after the other, which is noisier.",
  unpaired: "These are stored jobs, so whatever the machine did between them counts too.",
};

function remarkOn({ confirmation, verdict, detectable_percent: detectable }: Comparison): string {
  if (confirmation)
    return `${confirmation.confirmed ? "Confirmed" : "Not confirmed"} by fresh pairs (${rise(confirmation.ratio)})`;
  if (verdict !== "inconclusive") return "";
  if (detectable === null) return "Needs two launches a side";
  return detectable > 1000 ? "Too noisy to show any change" : `Could have shown ${percent(detectable)}`;
}

function settingAt({ compute_units: units, shapes }: Pick<Comparison, "compute_units" | "shapes">): string {
  const [first] = Object.entries(shapes ?? {});
  return setting(units) + (first ? ` at ${first[0]} ${first[1].join("×")}` : "");
}

function MetricRow({ of }: { of: Comparison }): JSX.Element {
  const { title, format } = METRICS[of.metric];
  const isOfWholeModel = of.metric === "size_bytes" || of.metric === "predicted_ane_percent";
  const isExact = isOfWholeModel || of.metric === "ane_percent";
  return (
    <tr>
      <th scope="row">
        {title} {of.gated && <Tag>is a gate</Tag>}
        <p class="muted small">{!isOfWholeModel && settingAt(of)}</p>
      </th>
      <td>
        <Status of={of.verdict} />
        <p class="muted small">{remarkOn(of)}</p>
      </td>
      <td class="figure">
        <span class="lead">{rise(of.ratio)}</span>
        <p class="muted small">{isExact ? "exact" : of.ci95?.map(rise).join(" to ")}</p>
      </td>
      <td>{of.ratio !== null && <IntervalPlot of={of} ratio={of.ratio} />}</td>
      <td class="figure">{format(of.base)}</td>
      <td class="figure">{format(of.candidate)}</td>
    </tr>
  );
}

export function ComparisonDetails({
  report: { comparison, comparisons },
}: {
  report: ComparisonReport;
}): JSX.Element {
  const countChanges = Object.entries(comparison.op_count_changes);
  return (
    <>
      <Card
        title={`${comparison.candidate.name} against ${comparison.base.name}`}
        aside={<Status of={comparison.verdict} />}
      >
        {comparison.diff && !comparison.same_model && <p>{comparison.diff.summary}</p>}
        <Table
          headings={[
            "Metric",
            "Verdict",
            ">Change",
            "95% interval, against the floor",
            ">Base",
            ">Candidate",
          ]}
        >
          {comparisons.map((one) => (
            <MetricRow of={one} />
          ))}
        </Table>
        <p class="muted small">
          The hatched band is the floor: a change within it does not count. {METHODS[comparison.method]}{" "}
          {comparison.same_model && "The two models' files are the same."}
        </p>
        {comparison.ran_with && (
          <Notice kind="note">
            The base ran on {comparison.ran_with.base}. The candidate ran on {comparison.ran_with.candidate}.
          </Notice>
        )}
        {comparison.agreement?.map(
          (one) => one.agree && <Notice kind="note">{settingAt(one)}: the two sides' outputs agree.</Notice>,
        )}
        {comparison.tails?.map((tail) => (
          <Notice kind="note">
            The 99th percentile went from {milliseconds(tail.base_p99_ms)} to{" "}
            {milliseconds(tail.candidate_p99_ms)}.
          </Notice>
        ))}
        {comparison.warnings.map((warning) => (
          <Notice kind="warning">{warning}</Notice>
        ))}
      </Card>
      {comparison.diff && !comparison.same_model && <DiffCard diff={comparison.diff} />}
      <Card
        title="Ops that moved"
        aside={
          comparison.moved_ops.length > 0 && (
            <span class="muted">{count(comparison.moved_ops.length, "op")}</span>
          )
        }
      >
        {comparison.moved_ops.length === 0 ? (
          <Empty>No op is known to have changed device.</Empty>
        ) : (
          <LongTable
            label="Moved ops"
            headings={["Op", "Type", "From", "To", "Compute units"]}
            rows={comparison.moved_ops}
            cells={(op) => (
              <>
                <td class="op-name" title={op.name}>
                  <code dir="ltr">{op.name}</code>
                </td>
                <td>{op.type}</td>
                <td>
                  <DeviceName device={op.from} />
                </td>
                <td>
                  <DeviceName device={op.to} />
                </td>
                <td>{setting(op.compute_units)}</td>
              </>
            )}
          />
        )}
        {countChanges.length > 0 && (
          <p class="row">
            <span class="muted">Op counts</span>
            {countChanges.map(([type, change]) => (
              <Tag>{`${type} ${change > 0 ? "+" : ""}${change}`}</Tag>
            ))}
          </p>
        )}
      </Card>
    </>
  );
}
