import type { JSX } from "preact";
import type { Gate } from "../api/types";
import { Commit, Status } from "../parts/labels";
import { Prose } from "../parts/prose";

interface Props {
  /** The worst comes first. */
  gates: Gate[];
  repository?: string;
}

export function allPassed(gates: Gate[]): boolean {
  return gates.every(({ status }) => status === "passed");
}

/** Whether a reader must not miss it. */
export function isNotable(gate: Gate): boolean {
  return gate.status !== "passed" || gate.accepted_by !== undefined;
}

export function outcomeOf(gate: Gate): string {
  return gate.accepted_by === undefined ? gate.status : "accepted";
}

function titleOf(gate: Gate): string {
  const outcome = outcomeOf(gate);
  return `The ${gate.name} gate ${["failed", "passed"].includes(outcome) ? "" : "is "}${outcome}`;
}

export function GateTag({ gate }: { gate: Gate }): JSX.Element {
  return <Status of={outcomeOf(gate)} text={`${gate.name} ${outcomeOf(gate)}`} />;
}

function Acceptance({ gate, repository }: { gate: Gate; repository?: string }): JSX.Element | null {
  if (gate.accepted_by === undefined) return null;
  if (gate.accepted_by === "request") return <> on request</>;
  return (
    <>
      {" by "}
      <Commit commit={gate.accepted_by} repository={repository} />
    </>
  );
}

export function GateList({ gates, repository }: Props): JSX.Element {
  return (
    <ul class="stack tight">
      {gates.map((gate) => (
        <li>
          <GateTag gate={gate} />
          <Acceptance gate={gate} repository={repository} />{" "}
          <span class="muted">
            <Prose>{gate.detail}</Prose>
          </span>
        </li>
      ))}
    </ul>
  );
}

const TONES: Record<string, string> = { failed: "bad", passed: "good" };

/** A view starts with this, so that the worst gate is what is read first. */
export function Gates({ gates: [worst, ...others], repository }: Props): JSX.Element | null {
  if (!worst) return null;
  return (
    <section class={`card stack tight gates ${TONES[outcomeOf(worst)] ?? "doubt"}`} aria-label="Gates">
      <h2>
        {titleOf(worst)}
        <Acceptance gate={worst} repository={repository} />
      </h2>
      <p>
        <Prose>{worst.detail}</Prose>
      </p>
      <GateList gates={others} repository={repository} />
    </section>
  );
}
