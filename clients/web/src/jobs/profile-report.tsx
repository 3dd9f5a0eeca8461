import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Job, JobResult, Measurement } from "../api/types";
import { PredictedCauses } from "../fallback/predicted-causes";
import { count, setting } from "../format";
import { opsOfMeasurement } from "../ops/op";
import { OpExplorer } from "../ops/op-explorer";
import { EngineTag } from "../parts/labels";
import { Card, Table } from "../parts/layout";
import { Notice } from "../parts/notices";
import { AccuracyCard } from "./accuracy-card";
import { BreakdownCard, ToolsCard } from "./breakdown-card";
import { Distribution } from "./distribution";
import { fastestOf, SettingsTable } from "./settings-table";

function Doubts({ job, measurements }: { job: Job; measurements: Measurement[] }): JSX.Element {
  return (
    <>
      {measurements.flatMap(({ compute_units: units, error, status, warnings }) => [
        error && error.detail !== job.error?.detail && (
          <Notice kind={status === "skipped" ? "note" : "error"}>
            <strong>{setting(units)}:</strong> {error.detail}
          </Notice>
        ),
        error?.stderr_tail && (
          <details>
            <summary>What the worker printed with {setting(units)}</summary>
            <pre>{error.stderr_tail}</pre>
          </details>
        ),
        ...warnings
          .filter(({ code }) => code !== "test_double")
          .map(({ message }) => (
            <Notice kind="warning">
              <strong>{setting(units)}:</strong> {message}
            </Notice>
          )),
      ])}
    </>
  );
}

function TensorsCard({ of }: { of: Measurement }): JSX.Element {
  const rows = [
    ...of.inputs.map((input) => ({
      ...input,
      side: "Input",
      values: [input.source, [...new Set(input.range)].join(" to ")].join(" "),
    })),
    ...of.outputs.map((output) => {
      const bad = output.nan_count + output.infinity_count;
      return { ...output, side: "Output", values: bad > 0 ? `${count(bad, "value")} not finite` : "finite" };
    }),
  ];
  return (
    <Card title="Inputs and outputs">
      <Table headings={["Kind", "Name", "Type", "Shape", "Values"]}>
        {rows.map((row) => (
          <tr>
            <td class="muted">{row.side}</td>
            <td class="name">
              <code>{row.name}</code>
            </td>
            <td>{row.dtype}</td>
            <td>{row.shape.join(" × ")}</td>
            <td>{row.values}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function ProfileReport({
  job,
  result,
  chosen,
}: {
  job: Job;
  result: JobResult;
  chosen?: string;
}): JSX.Element | null {
  const { measurements, model, imported } = result;
  const shown =
    measurements.find((one) => one.compute_units === chosen) ?? fastestOf(measurements) ?? measurements[0];
  const ops = useMemo(() => (shown ? opsOfMeasurement(shown) : []), [shown]);
  if (!shown) return null;
  const label = (
    <>
      <span class="muted">{setting(shown.compute_units)}</span>
      <EngineTag engine={shown.engine} isDouble={shown.test_double} />
    </>
  );
  const causes = model?.type === "ml_program" && !imported && shown.engine !== "ane" && (
    <PredictedCauses job={job} machine={result.machine} />
  );
  // Another engine's times say nothing of a device, so the prediction for the Neural Engine leads.
  const isTimedByCoreMl = shown.engine === "coreml";
  return (
    <>
      {!isTimedByCoreMl && causes}
      <Card title="Settings">
        <SettingsTable measurements={measurements} shown={shown} />
        {shown.ane_regions !== undefined && <p>It has {count(shown.ane_regions, "ANE region")}.</p>}
        {shown.partitions && (
          <p>
            Core ML took {count(shown.partitions.count, "partition")}. On ONNX Runtime's CPU stayed:{" "}
            {Object.entries(shown.partitions.cpu_nodes)
              .map(([type, nodes]) => `${type} ×${nodes}`)
              .join(", ") || "nothing"}
            .
          </p>
        )}
        <Doubts job={job} measurements={measurements} />
      </Card>
      {isTimedByCoreMl && causes}
      {shown.breakdown && (
        <BreakdownCard whole={shown.breakdown} programs={shown.programs ?? []} aside={label} />
      )}
      {shown.tools && <ToolsCard tools={shown.tools} />}
      {shown.launches.some((launch) => launch.predict_ms) && (
        <Card title="Predictions, launch by launch" aside={label}>
          <Distribution measurement={shown} />
        </Card>
      )}
      {ops.length > 0 && (
        <Card title="Ops" aside={label}>
          <OpExplorer
            key={shown.compute_units}
            ops={ops}
            remarks={
              shown.engine === "coreml" || shown.ane_regions !== undefined ? "The ANE's refusal" : "Time"
            }
          />
        </Card>
      )}
      {shown.accuracy && <AccuracyCard accuracy={shown.accuracy} leastSnr={job.request.min_snr_db} />}
      {shown.inputs.length + shown.outputs.length > 0 && <TensorsCard of={shown} />}
    </>
  );
}
