import type { JSX } from "preact";
import type { Job } from "../api/types";
import { Notice, TestDoubleNotice } from "../parts/notices";

/** Says where timings come from, unless that is Core ML on this daemon. */
export function ProvenanceNotices({ jobs }: { jobs: Job[] }): JSX.Element {
  const results = jobs.flatMap(({ result }) => (result && !result.fallback ? [result] : []));
  const timed = results
    .flatMap((result) => [...result.measurements, ...(result.base_measurements ?? [])])
    .filter((measurement) => measurement.status === "ok");
  const others = new Set(timed.map(({ engine }) => engine).filter((engine) => engine !== "coreml"));
  const isLowered = others.has("onnxruntime") && results.some(({ model }) => model?.type === "ml_program");
  const isUnknown = others.delete("unknown");
  return (
    <>
      {timed.some((measurement) => measurement.test_double) && <TestDoubleNotice />}
      {others.size > 0 && (
        <Notice kind="warning">
          <strong>These are not Core ML's timings:</strong> {[...others].join(" and ")} ran the model
          {isLowered && ", lowered to ONNX in float32"}.
        </Notice>
      )}
      {results.some((result) => result.imported) && (
        <Notice kind="note">Imported, and not measured here.{isUnknown && " The engine is unknown."}</Notice>
      )}
    </>
  );
}
