import type { JSX } from "preact";
import type { Device } from "../api/types";
import { shortCommit } from "../format";

export type Tone = "good" | "bad" | "doubt" | "busy" | "plain";

// Each has a sign as well as a colour.
const STATUSES: Record<string, [Tone, string]> = {
  queued: ["plain", "○"],
  running: ["busy", "●"],
  succeeded: ["good", "✓"],
  finished: ["plain", "✓"],
  ok: ["good", "✓"],
  failed: ["bad", "×"],
  warning: ["doubt", "!"],
  regressed: ["bad", "×"],
  improved: ["good", "✓"],
  unchanged: ["plain", "="],
  idle: ["good", "○"],
  busy: ["busy", "●"],
  troubled: ["doubt", "!"],
  lost: ["bad", "×"],
  inconclusive: ["doubt", "?"],
  passed: ["good", "✓"],
  unchecked: ["doubt", "?"],
  accepted: ["doubt", "!"],
  missing: ["doubt", "?"],
};

export function Tag({ tone = "plain", children }: { tone?: Tone; children: string }): JSX.Element {
  return <span class={`tag ${tone}`}>{children}</span>;
}

/** A job's or a machine's state, a check's or a gate's status, or a verdict. */
export function Status({ of, text = of }: { of: string; text?: string }): JSX.Element {
  const [tone, sign] = STATUSES[of] ?? ["plain", "–"];
  return (
    <span class={`tag ${tone}`}>
      <span aria-hidden="true">{sign} </span>
      {text}
    </span>
  );
}

/** It stands beside every figure that Core ML did not give. */
export function EngineTag({
  engine,
  isDouble = false,
}: {
  engine: string;
  isDouble?: boolean;
}): JSX.Element | null {
  if (isDouble || engine.endsWith("_test_double")) return <Tag tone="doubt">test double, not measured</Tag>;
  if (engine === "unknown") return <Tag tone="doubt">unknown engine</Tag>;
  return engine === "coreml" ? null : <Tag tone="doubt">{`${engine}, not Core ML`}</Tag>;
}

export function DeviceName({ device }: { device: Device | null }): JSX.Element {
  return <span class={`device ${device ?? "none"}`}>{device?.toUpperCase() ?? "None"}</span>;
}

export function Commit({ commit, repository }: { commit: string; repository?: string }): JSX.Element {
  const name = <code title={commit}>{shortCommit(commit)}</code>;
  if (repository === undefined || !/^https?:\/\//.test(repository)) return name;
  return (
    <a href={`${repository.replace(/\/+$/, "")}/commit/${encodeURIComponent(commit)}`} target="_blank">
      {name}
    </a>
  );
}
