import type { JSX } from "preact";
import type { Measurement } from "../api/types";
import { bytes, DASH, milliseconds, setting } from "../format";
import { Status, Tag } from "../parts/labels";
import { Table } from "../parts/layout";
import { ShareBar } from "../parts/share-bar";
import { linkWith } from "../route";

export function fastestOf(measurements: Measurement[]): Measurement | undefined {
  const time = (measurement: Measurement): number => measurement.predict?.median_ms ?? Number.MAX_VALUE;
  return measurements
    .filter(({ status }) => status === "ok")
    .sort((one, other) => time(one) - time(other))[0];
}

function Figures({ of }: { of: Measurement }): JSX.Element {
  // A dash says why when it is pointed at.
  const why = of.unmeasured;
  return (
    <>
      <td class="figure lead" title={why.predict}>
        {milliseconds(of.predict?.median_ms)}
      </td>
      <td title={why.placement}>{of.placement ? <ShareBar shares={of.placement.by_count} /> : DASH}</td>
      <td class="figure" title={why.cold_compile_ms}>
        {milliseconds(of.cold_compile_ms)}
      </td>
      <td class="figure" title={why.warm_compile_ms}>
        {milliseconds(of.warm_compile_ms)}
      </td>
      <td class="figure" title={why.first_predict_ms}>
        {milliseconds(of.first_predict_ms)}
      </td>
      <td class="figure" title={why.peak_memory_bytes}>
        {bytes(of.peak_memory_bytes)}
      </td>
    </>
  );
}

export function SettingsTable({
  measurements,
  shown,
}: {
  measurements: Measurement[];
  shown: Measurement;
}): JSX.Element {
  const timed = measurements.filter(({ predict }) => predict);
  const fastest = timed.length > 1 ? fastestOf(timed) : undefined;
  return (
    <Table
      headings={[
        "Compute units",
        ">Predict",
        "Ops by device",
        ">Cold compile",
        ">Warm compile",
        ">First predict",
        ">Peak memory",
      ]}
    >
      {measurements.map((one) => (
        <tr class={one === shown && measurements.length > 1 ? "selected" : undefined}>
          <th scope="row">
            <a href={linkWith({ setting: one.compute_units })} aria-current={one === shown}>
              {setting(one.compute_units)}
            </a>{" "}
            {one === fastest && <Tag tone="good">fastest</Tag>}
          </th>
          {one.status === "ok" ? (
            <Figures of={one} />
          ) : (
            <td colSpan={6} class="prose muted">
              <Status of={one.error?.code === "canceled" ? "canceled" : one.status} /> {one.error?.code}
            </td>
          )}
        </tr>
      ))}
    </Table>
  );
}
