import type { JSX } from "preact";

import type { Diff } from "../api/types";
import { percent } from "../format";
import { Tag } from "../parts/labels";
import { Card, Facts, Table } from "../parts/layout";
import { Prose } from "../parts/prose";

const LISTED = 12;

export function DiffCard({ diff }: { diff: Diff }): JSX.Element {
  const rows: [what: string, change: string, isBreaking?: boolean][] = [
    ...diff.interface.map(({ part, name, detail, is_breaking }): [string, string, boolean] => [
      `${part} ${name}`,
      detail,
      is_breaking,
    ]),
    ...diff.attributes.map(({ name, base, candidate, is_breaking }): [string, string, boolean] => [
      name.replaceAll("_", " "),
      `${base} → ${candidate}`,
      is_breaking,
    ]),
    ...diff.weight_differences
      .slice(0, LISTED)
      .map(({ op, base_storage, storage, snr_db }): [string, string] => [
        `weights of ${op}`,
        `${base_storage} → ${storage}, ${snr_db.toFixed(1)} dB`,
      ]),
    ...diff.ops
      .slice(0, LISTED)
      .map(({ name, type, change, detail }): [string, string] => [
        `${type} ${name}`,
        [change, detail].filter(Boolean).join(": "),
      ]),
  ];
  const { predicted } = diff;
  return (
    <Card title="What changed in the model">
      <Facts
        of={[
          ["Graph", diff.graph],
          ["Weights", diff.weights],
          [
            "Cost on the ANE, predicted",
            predicted && `${percent(predicted.base_ane_percent)} → ${percent(predicted.ane_percent)}`,
          ],
        ]}
      />
      {rows.length > 0 && (
        <Table headings={["What", "Change"]}>
          {rows.map(([what, change, isBreaking]) => (
            <tr>
              <td class="name" title={what}>
                {what}
              </td>
              <td class="prose">
                {change} {isBreaking && <Tag tone="bad">breaks the app</Tag>}
              </td>
            </tr>
          ))}
        </Table>
      )}
      {Math.max(diff.ops.length, diff.weight_differences.length) > LISTED && (
        <p class="muted small">Only the first {LISTED} ops and weights are listed.</p>
      )}
      {diff.notes.map((note) => (
        <p class="muted small">
          <Prose>{note}</Prose>
        </p>
      ))}
    </Card>
  );
}
