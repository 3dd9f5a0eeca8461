import type { JSX } from "preact";

import { apiPath, download, get, post } from "../api/client";
import type { Job, JobList, Model, ModelCheck } from "../api/types";
import { useAction } from "../api/use-action";
import { steady, useLoaded } from "../api/use-loaded";
import { CheckCard } from "../check/findings";
import { FallbackReport } from "../fallback/fallback-report";
import { CHIP_CHOICES, CHIPS, usePrediction } from "../fallback/use-prediction";
import { bytes, integer } from "../format";
import { JobTable } from "../jobs/job-table";
import { Card, Facts, PageTitle, Select, Table } from "../parts/layout";
import { Await, Empty, Notice } from "../parts/notices";
import { linkTo, remember, type Route } from "../route";
import { ChipShares } from "./chip-shares";
import { isProgram, shapeText, type Signature, signatureOf } from "./signature";

function Actions({ model, query }: { model: Model } & Pick<Route, "query">): JSX.Element {
  const action = useAction();
  const form = (kind: string): string =>
    linkTo("run", model.id, {
      kind,
      name: model.name,
      function: query.function,
      chip: kind === "fix" ? query.chip : "",
    });
  const simulate = (): void =>
    action.run(async () => {
      const request = {
        kind: "check",
        model: { id: model.id, name: model.name },
        chip: query.chip,
        function: query.function,
        simulate: true,
      };
      location.hash = linkTo("jobs", (await post<Job>(apiPath("jobs"), request)).id);
    });
  const save = (): void =>
    action.run(() => download(apiPath("models", model.id, "archive"), `${model.name}.${model.format}.zip`));
  return (
    <>
      <div class="row">
        <a class="button primary" href={form("profile")}>
          Profile
        </a>
        <a class="button" href={form("compare")}>
          Compare
        </a>
        {model.type === "ml_program" && model.format === "mlpackage" && (
          <a class="button" href={form("fix")}>
            Fix
          </a>
        )}
        {isProgram(model) && (
          <button disabled={action.isBusy} onClick={simulate}>
            Check its numbers
          </button>
        )}
        <button disabled={action.isBusy} onClick={save}>
          Download
        </button>
      </div>
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
    </>
  );
}

function Interface({ inputs, outputs, states }: Signature): JSX.Element {
  const parts = Object.entries({ Input: inputs, Output: outputs, State: states });
  return (
    <Card title="Interface">
      <Table headings={["Kind", "Name", "Type", "Shape"]}>
        {parts.flatMap(([kind, features]) =>
          features.map((feature) => (
            <tr>
              <td class="muted">{kind}</td>
              <td class="name">
                <code>{feature.name}</code>
              </td>
              <td>{feature.kind === "tensor" ? feature.dtype : feature.kind}</td>
              <td class="prose">{shapeText(feature)}</td>
            </tr>
          )),
        )}
      </Table>
    </Card>
  );
}

function Predictions({ id, chip, chosen }: { id: string; chip: string; chosen?: string }): JSX.Element {
  const query = { chip, function: chosen };
  const check = useLoaded(
    () => get<ModelCheck>(apiPath("models", id, "check"), query),
    JSON.stringify([id, query]),
  );
  const prediction = usePrediction(id, { ...query, ops: true });
  return (
    <>
      <Await loaded={steady(check)}>{(found) => <CheckCard check={found} title="Findings" />}</Await>
      <ChipShares model={id} function={chosen} chosen={chip} />
      <Await loaded={steady(prediction)}>
        {(fallback) => <FallbackReport fallback={fallback} showsFindings={false} />}
      </Await>
    </>
  );
}

function Jobs({ id }: { id: string }): JSX.Element {
  const loaded = useLoaded(() => get<JobList>(apiPath("jobs"), { model: id, page_size: 10 }), id);
  return (
    <Card
      title="Its jobs"
      aside={
        <a class="end" href={linkTo("jobs", "", { model: id })}>
          All its jobs
        </a>
      }
    >
      <Await loaded={loaded}>
        {({ jobs }) => (jobs.length > 0 ? <JobTable jobs={jobs} /> : <Empty>It has had no job.</Empty>)}
      </Await>
    </Card>
  );
}

export function ModelView({ id, query }: Pick<Route, "id" | "query">): JSX.Element {
  const loaded = useLoaded(() => get<Model>(apiPath("models", id)), id);
  const chip = CHIPS.find((name) => name === query.chip) ?? "m4";
  // The same files may be stored under several names, and only the link knows which one is meant.
  const name = query.name ?? loaded.value?.name ?? "Model";
  return (
    <>
      <PageTitle title={name}>
        <div class="end row">
          {loaded.value?.functions && (
            <Select
              label="Function"
              value={query.function ?? loaded.value.default_function ?? ""}
              options={loaded.value.functions.map((one) => [one.name, one.name])}
              onChoice={(value) => remember({ function: value })}
            />
          )}
          {loaded.value && isProgram(loaded.value) && (
            <Select
              label="Chip"
              value={chip}
              options={CHIP_CHOICES}
              onChoice={(value) => remember({ chip: value })}
            />
          )}
        </div>
      </PageTitle>
      <Await loaded={loaded}>
        {(model) => (
          <>
            <Facts
              of={[
                ["Format", model.format],
                ["Precision", [model.precision, ...model.compression].filter(Boolean).join(", ")],
                ["Size", bytes(model.size_bytes)],
                ["Parameters", model.parameter_count !== null && integer(model.parameter_count)],
                ["Needs", model.minimum_os && `iOS ${model.minimum_os.ios}, macOS ${model.minimum_os.macos}`],
              ]}
            />
            <Actions model={{ ...model, name }} query={query} />
            {model.problems.map(({ detail }) => (
              <Notice kind="error">{detail}</Notice>
            ))}
            {model.warnings.map(({ message }) => (
              <Notice kind="warning">{message}</Notice>
            ))}
            <Interface {...signatureOf(model, query.function)} />
            {isProgram(model) && <Predictions id={id} chip={chip} chosen={query.function} />}
            <Jobs id={id} />
          </>
        )}
      </Await>
    </>
  );
}
