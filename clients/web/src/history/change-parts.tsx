import type { JSX } from "preact";

import { apiPath, post } from "../api/client";
import type { ChangePoint } from "../api/types";
import { useAction } from "../api/use-action";
import { day, shortCommit } from "../format";
import { Notice } from "../parts/notices";
import { linkTo } from "../route";

const CAUSES: Record<string, string> = {
  model: "a new model",
  placement: "a new placement",
  os_build: "a new OS build",
};

export function causeOf({ changed_with }: ChangePoint): string {
  if (changed_with.length === 0)
    return "The model, its placement and the OS build are not known to have changed.";
  return `It came with ${changed_with.map((cause) => CAUSES[cause]).join(" and ")}.`;
}

/** Commits between two runs may not have been measured, so any of them can be to blame. */
export function rangeOf({ previous_commit, previous_time, commit, time, drift }: ChangePoint): string {
  const at = (name: string | null, when: string): string =>
    name === null ? day(when) : `${shortCommit(name)} (${day(when)})`;
  return `after ${at(previous_commit, previous_time)}, up to ${drift ? at(drift.last_commit, drift.last_time) : at(commit, time)}`;
}

export function CompareLink({ change }: { change: ChangePoint }): JSX.Element {
  return (
    <a
      href={linkTo("compare", "", {
        base: change.typical_job_before,
        candidate: change.typical_job_after,
        typical: true,
      })}
    >
      Compare
    </a>
  );
}

export function MarkButtons({ change, reload }: { change: ChangePoint; reload: () => void }): JSX.Element {
  const action = useAction();
  const mark = (name: string, event: MouseEvent): void => {
    // The second click of a double click would take the mark back.
    if (event.detail > 1) return;
    const request = { mark: change.mark === name ? "none" : name, every_machine: true, filtered: true };
    action.run(() => post(apiPath("changes", change.id, "mark"), request).then(reload));
  };
  return (
    <>
      {["intended", "noise"].map((name) => (
        <button
          class="toggle"
          title="Mark this commit on every machine"
          aria-pressed={change.mark === name}
          onClick={(event) => mark(name, event)}
        >
          {name}
        </button>
      ))}
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
    </>
  );
}
