import type { JSX } from "preact";
import { apiPath, download, get } from "../api/client";
import type { Fix, Model } from "../api/types";
import { useAction } from "../api/use-action";
import { bytes, DASH, milliseconds, percent } from "../format";
import { Card, Table } from "../parts/layout";
import { Notice, TestDoubleNotice } from "../parts/notices";
import { CheckCard } from "./findings";
import { Prose } from "../parts/prose";
import { linkTo } from "../route";
import { useLoaded } from "../api/use-loaded";

function closeness(output: Fix["agreement"]): string {
  if (output?.exact) return "identical";
  if (output?.new_non_finite_count !== undefined) return "NaN or infinite";
  return typeof output?.snr_db === "number" ? `${output.snr_db.toFixed(1)} dB` : DASH;
}

function Speed({ fix: { race, speed_unknown, race_command } }: { fix: Fix }): JSX.Element | null {
  if (race?.test_double) return <TestDoubleNotice />;
  if (race) {
    const { candidate, base, verdict } = race.predict;
    return (
      <p>
        It predicts in {milliseconds(candidate)}, and the original in {milliseconds(base)}: {verdict}.
      </p>
    );
  }
  if (speed_unknown === undefined) return null;
  return (
    <Notice kind="note">
      The speed is not known. {speed_unknown}
      {race_command !== undefined && <pre>{race_command}</pre>}
    </Notice>
  );
}

function BeforeAndAfter({ fix }: { fix: Fix }): JSX.Element {
  const saving = useAction();
  const buttons = fix.models.map(({ id, name }) => (
    <button
      disabled={saving.isBusy}
      onClick={() => saving.run(() => download(apiPath("models", id, "archive"), `${name}.mlpackage.zip`))}
    >
      Download {name}
    </button>
  ));
  const ids = [fix.before.model.id, ...fix.models.map(({ id }) => id)];
  const { value: [before, ...after] = [] } = useLoaded(
    () => Promise.all(ids.map((id) => get<Model>(apiPath("models", id)))),
    ids.join(),
  );
  const rows = [
    [
      "Size",
      bytes(before?.size_bytes),
      bytes(before && after.reduce((sum, { size_bytes }) => sum + size_bytes, 0)),
    ],
    ["Findings", String(fix.before.findings.length), String(fix.after.findings.length)],
    ["Cost on the ANE, predicted", percent(fix.before.ane_percent), percent(fix.after.ane_percent)],
    ["Outputs against the original in float32", closeness(fix.original_agreement), closeness(fix.agreement)],
  ];
  return (
    <Card title="The new model" aside={buttons}>
      <Table headings={["What", "Before", "After"]}>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </Table>
      <p class="row">
        {fix.models.map(({ id, name }) => (
          <a href={linkTo("models", id, { name })}>Open {name}</a>
        ))}
      </p>
      <p class="muted small">
        Outputs agree from about 40 dB up. Every rewrite that was kept passed that proof.
      </p>
      <Speed fix={fix} />
      {fix.notes.map((note) => (
        <Notice kind="note">{note}</Notice>
      ))}
      {saving.error !== null && <Notice kind="error">{saving.error}</Notice>}
    </Card>
  );
}

export function FixReport({ fix }: { fix: Fix }): JSX.Element {
  return (
    <>
      {fix.models.length > 0 ? (
        <BeforeAndAfter fix={fix} />
      ) : (
        <Notice kind="note">No rewrite was kept, so there is no new model.</Notice>
      )}
      {fix.rewrites.length > 0 && (
        <Card title="Rewrites">
          <Table headings={["Rewrite", "Status", "In float32", "In float16", "Why"]}>
            {fix.rewrites.map(({ name, status, float32_agreement, agreement, reason, limits }) => (
              <tr>
                <td>{name}</td>
                <td>{status.replace("_", " ")}</td>
                <td>{closeness(float32_agreement)}</td>
                <td>{closeness(agreement)}</td>
                <td class="prose">
                  <Prose>{[reason, ...limits].join(" ")}</Prose>
                </td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      <CheckCard check={fix.after} title="What is left" />
    </>
  );
}
