import type { JSX } from "preact";
import type { Fallback } from "../api/types";
import { count, integer, milliseconds, percent } from "../format";
import { EngineTag, Tag } from "../parts/labels";
import { Facts } from "../parts/layout";
import { Empty, Notice } from "../parts/notices";
import { Prose } from "../parts/prose";

type Reason = Fallback["reasons"][number];

function someOf(names: string[], most: number): string {
  const rest = names.length - most;
  return names.slice(0, most).join(", ") + (rest > 0 ? ` and ${integer(rest)} more` : "");
}

function isCause({ kind }: Reason): boolean {
  return kind === "root" || kind === "unknown";
}

export function SourceTag({ of }: { of: Fallback }): JSX.Element {
  const chip = of.chip ? `an ${of.chip.toUpperCase()}` : "this Mac";
  if (of.source === "predicted") return <Tag tone="doubt">{`predicted for ${chip}, not measured`}</Tag>;
  return of.test_double ? (
    <EngineTag engine={of.engine ?? "coreml"} isDouble />
  ) : (
    <Tag tone="good">{`measured on ${chip}`}</Tag>
  );
}

/** A cause that gains nothing alone is shown with those that it needs. */
function Gain({ reason, now }: { reason: Reason; now: number }): JSX.Element | null {
  const { together, code, ane_percent_if_fixed: alone } = reason;
  const share = together?.ane_percent ?? alone;
  if (share === null) return null;
  const others = together?.causes.filter((other) => other !== code).join(" and ");
  const lead = others === undefined ? "then" : `with ${others} fixed too,`;
  return (
    <Tag
      tone={share > now ? "good" : "plain"}
    >{`${lead} ${percent(share)} of the ops would be on the ANE`}</Tag>
  );
}

function Cause({ reason, now }: { reason: Reason; now: number }): JSX.Element {
  const types = Object.entries(reason.op_types).sort(([, one], [, other]) => other - one);
  const figures = [
    count(reason.count, "op"),
    reason.cost_percent !== null && `${percent(reason.cost_percent)} of the estimated cost`,
    reason.estimated_cpu_ms !== null && `about ${milliseconds(reason.estimated_cpu_ms)} on the CPU`,
    reason.confidence && `${reason.confidence} confidence`,
  ];
  return (
    <li class={isCause(reason) ? "cause stack tight" : "cause consequence stack tight"}>
      <div class="row">
        <h3>{reason.summary}</h3>
        <code class="muted">{reason.code}</code>
        <span class="muted end">{figures.filter(Boolean).join(" · ")}</span>
      </div>
      {isCause(reason) && <p>{reason.message}</p>}
      <p>
        <strong>Fix:</strong> <Prose>{reason.fix}</Prose> <Gain reason={reason} now={now} />
      </p>
      <p class="muted small">
        {someOf(
          types.map(([type, number]) => `${type} ×${number}`),
          8,
        )}
      </p>
      <code class="muted">{someOf(reason.ops, 3)}</code>
    </li>
  );
}

/** The headline figures, and then what can be fixed before what only follows from it. */
export function Causes({ of }: { of: Fallback }): JSX.Element {
  const reasons = [...of.reasons.filter(isCause), ...of.reasons.filter((reason) => !isCause(reason))];
  return (
    <>
      {of.other_functions && (
        <Notice kind="warning">
          This covers only the function <code>{of.function}</code>. The model also has{" "}
          {of.other_functions.join(", ")}.
        </Notice>
      )}
      <Facts
        isLarge
        of={[
          ["Ops on the ANE", percent(of.placement.by_count.ane)],
          ["Cost on the ANE", of.placement.by_cost && percent(of.placement.by_cost.ane)],
          ["ANE regions", of.ane_regions?.toString()],
          ["On the CPU", `${integer(of.counts.cpu)} of ${integer(of.counts.total)}`],
          ["On the GPU", of.counts.gpu > 0 && integer(of.counts.gpu)],
          ["Device switches", integer(of.device_switches)],
        ]}
      />
      {reasons.length === 0 ? (
        <Empty>No op falls off the Neural Engine.</Empty>
      ) : (
        <ul class="stack">
          {reasons.map((reason) => (
            <Cause reason={reason} now={of.placement.by_count.ane} />
          ))}
        </ul>
      )}
      {of.notes.map((note) => (
        <Notice kind="note">{note}</Notice>
      ))}
    </>
  );
}
