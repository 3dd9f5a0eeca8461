import type { JSX } from "preact";

import type { Variants } from "../api/types";
import { bytes, DASH, milliseconds, percent, shortened } from "../format";
import { GateTag } from "../gates/gates";
import { Tag } from "../parts/labels";
import { Card, Select, Table } from "../parts/layout";
import { linkTo, useParameter } from "../route";

type Variant = Variants["rows"][number];

const [WIDTH, HEIGHT, LEFT, BOTTOM, MARGIN] = [440, 220, 56, 190, 18];

function snrText({ accuracy, job }: Variant): string {
  if (accuracy?.exact) return "identical";
  return typeof accuracy?.snr_db === "number"
    ? `${accuracy.snr_db.toFixed(1)} dB`
    : job === null
      ? "the original"
      : DASH;
}

/** A model that is identical to the reference has no SNR, and so is drawn above all the others. */
function Plot({ rows, bySize }: { rows: Variant[]; bySize: boolean }): JSX.Element {
  const costOf = (row: Variant): number | null => (bySize ? row.size_bytes : row.predict_ms);
  const figures = rows.flatMap(({ accuracy }) => accuracy?.snr_db ?? []);
  const [lowest, highest] = [Math.min(0, ...figures), Math.max(10, ...figures)];
  const top = highest + (highest - lowest) / 5;
  const most = Math.max(...rows.map((row) => costOf(row) ?? 0));
  const xOf = (cost: number): number => LEFT + (cost / most) * (WIDTH - LEFT - 2 * MARGIN);
  const yOf = (snr: number): number => BOTTOM - ((snr - lowest) / (top - lowest)) * (BOTTOM - MARGIN);
  return (
    <svg
      class="scatter"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      role="img"
      aria-label={`Accuracy against ${bySize ? "size" : "predict time"}`}
    >
      {[lowest, (lowest + highest) / 2, highest, top].map((snr) => (
        <>
          <line x1={LEFT} x2={WIDTH} y1={yOf(snr)} y2={yOf(snr)} />
          <text x={LEFT - 6} y={yOf(snr) + 4} text-anchor="end">
            {snr === top ? "exact" : `${snr.toFixed(0)} dB`}
          </text>
        </>
      ))}
      {[0, most / 2, most].map((cost) => (
        <text x={xOf(cost)} y={HEIGHT - 8} text-anchor="middle">
          {(bySize ? bytes : milliseconds)(cost)}
        </text>
      ))}
      {rows.map((row) => {
        const cost = costOf(row);
        const snr = row.accuracy?.snr_db ?? (row.accuracy?.exact || row.job === null ? top : null);
        if (cost === null || snr === null) return null;
        const isRight = xOf(cost) > WIDTH / 2;
        return (
          <g
            class={
              row.gates.some(({ status }) => status === "failed") ? "bad" : row.unbeaten ? "busy" : "plain"
            }
          >
            <circle cx={xOf(cost)} cy={yOf(snr)} r="4" />
            <text x={xOf(cost) + (isRight ? -8 : 8)} y={yOf(snr) - 4} text-anchor={isRight ? "end" : "start"}>
              {shortened(row.model.name, 24)}
            </text>
          </g>
        );
      })}
    </svg>
  );
}

export function VariantsCard({
  variants: { rows, reference, ane_source },
}: {
  variants: Variants;
}): JSX.Element {
  const [against, setAgainst] = useParameter("against", "size");
  const choice = (
    <div class="end">
      <Select
        label="Accuracy against"
        value={against}
        options={[
          ["size", "Size"],
          ["speed", "Predict time"],
        ]}
        onChoice={setAgainst}
      />
    </div>
  );
  return (
    <Card title="Accuracy, size and speed" aside={choice}>
      <Plot rows={rows} bySize={against === "size"} />
      <Table
        headings={[
          "Model",
          ">Size",
          ">Predict",
          ane_source === "predicted" ? ">Cost on the ANE, predicted" : ">Ops on the ANE",
          ">Accuracy",
          "Verdict",
        ]}
      >
        {rows.map((row) => (
          <tr>
            <td class="name">
              {row.job === null ? row.model.name : <a href={linkTo("jobs", row.job)}>{row.model.name}</a>}
            </td>
            <td class="figure">{bytes(row.size_bytes)}</td>
            <td class="figure">{milliseconds(row.predict_ms)}</td>
            <td class="figure">{percent(row.ane_percent)}</td>
            <td class="figure">{snrText(row)}</td>
            <td>
              {row.gates[0] && <GateTag gate={row.gates[0]} />}{" "}
              {row.unbeaten && <Tag>no other is better in all four</Tag>}
            </td>
          </tr>
        ))}
      </Table>
      <p class="muted small">Accuracy is against {reference}. Up and to the left is better.</p>
    </Card>
  );
}
