import type { JSX } from "preact";
import { apiPath, post } from "../api/client";
import type { Job, Machine } from "../api/types";
import { useAction } from "../api/use-action";
import { Card } from "../parts/layout";
import { Await, Notice } from "../parts/notices";
import { linkTo } from "../route";
import { Causes, SourceTag } from "./causes";
import { CHIPS, usePrediction } from "./use-prediction";

/** For a profile, on the chip that measured it if that has rules. */
export function PredictedCauses({ job, machine }: { job: Job; machine: Machine }): JSX.Element {
  const chip = CHIPS.find((name) => machine.chip.toLowerCase().startsWith(`apple ${name}`));
  const query = { chip, function: job.request.function };
  const loaded = usePrediction(job.model.id, query);

  const action = useAction();
  const canMeasure = machine.engines.some(
    ({ name, devices }) => name === "coreml" && devices.includes("ane"),
  );
  const measure = (): void =>
    action.run(async () => {
      const request = { kind: "fallback", model: job.model, function: job.request.function };
      location.hash = linkTo("jobs", (await post<Job>(apiPath("jobs"), request)).id);
    });

  const aside = loaded.value && (
    <>
      <SourceTag of={loaded.value} />
      <a class="end" href={linkTo("models", job.model.id, { ...query, name: job.model.name })}>
        Every op, and other chips
      </a>
      {job.result?.model?.format === "mlpackage" &&
        loaded.value.reasons.some(({ rewrites }) => rewrites?.length) && (
          <a
            class="button"
            href={linkTo("run", job.model.id, { ...query, kind: "fix", name: job.model.name })}
          >
            Mend it for me
          </a>
        )}
      {canMeasure && (
        <button disabled={action.isBusy} onClick={measure}>
          Ask Core ML
        </button>
      )}
    </>
  );
  return (
    <Card title="Why ops are off the Neural Engine" aside={aside}>
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
      <Await loaded={loaded}>{(fallback) => <Causes of={fallback} />}</Await>
    </Card>
  );
}
