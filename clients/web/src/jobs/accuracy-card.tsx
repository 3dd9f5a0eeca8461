import type { JSX } from "preact";
import type { Measurement } from "../api/types";
import { DASH, integer } from "../format";
import { Tag } from "../parts/labels";
import { Card, Table } from "../parts/layout";
import { Notice } from "../parts/notices";

export function AccuracyCard({
  accuracy,
  leastSnr,
}: {
  accuracy: NonNullable<Measurement["accuracy"]>;
  leastSnr?: number;
}): JSX.Element {
  const { source, passed, first_overflow: overflow } = accuracy;
  const inFloat32 =
    accuracy.reference_name === undefined ? "float32" : `${accuracy.reference_name} in float32`;
  const against = accuracy.reference === "outputs" ? "the expected outputs" : inFloat32;
  const tags = (
    <>
      {source === "simulated" && <Tag tone="doubt">simulated float16, not Core ML</Tag>}
      {passed !== null && (
        <Tag
          tone={passed ? "good" : "bad"}
        >{`${passed ? "passes" : "fails"} the gate of ${leastSnr ?? DASH} dB`}</Tag>
      )}
    </>
  );
  return (
    <Card title={`Accuracy against ${against}`} aside={tags}>
      <Table headings={["Output", ">Signal to noise", ">Largest error", ">NaN", ">Infinite"]}>
        {accuracy.outputs.map((output) => (
          <tr>
            <td class="name">
              <code>{output.name}</code>
            </td>
            <td class="figure lead">
              {output.exact ? "exact" : output.snr_db === null ? DASH : `${output.snr_db.toFixed(1)} dB`}
            </td>
            <td class="figure">{output.max_abs_error?.toPrecision(3) ?? DASH}</td>
            <td class="figure">{integer(output.nan_count)}</td>
            <td class="figure">{integer(output.infinity_count)}</td>
          </tr>
        ))}
      </Table>
      {overflow && (
        <Notice kind="warning">
          The first op to overflow float16 is <code>{overflow.name}</code> ({overflow.type}), which{" "}
          {overflow.infinite_factor
            ? "multiplies by an infinite constant"
            : `reaches ${overflow.magnitude.toPrecision(3)}`}
          .
        </Notice>
      )}
    </Card>
  );
}
