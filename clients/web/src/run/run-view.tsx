import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { apiPath, get, post } from "../api/client";
import type { Job, MachineList, Model, ModelList } from "../api/types";
import { useAction } from "../api/use-action";
import { steady, useLoaded } from "../api/use-loaded";
import { CHIP_CHOICES, CHIPS } from "../fallback/use-prediction";
import { bytes, setting } from "../format";
import { signatureOf } from "../models/signature";
import { PageTitle, Select, TextField } from "../parts/layout";
import { Await, Notice } from "../parts/notices";
import { linkTo, type Route } from "../route";
import { type Choices, choicesOf, requestOf } from "./choices";
import { InputFields } from "./input-fields";

const VERBS: Record<string, string | undefined> = { profile: "Profile", compare: "Compare", fix: "Fix" };

export function canRunAgain({ kind, result }: Job): boolean {
  return kind in VERBS && !result?.imported;
}

interface Subject {
  model: Model;
  earlier?: Job;
  /** The settings that some machine offers for this model. */
  settings: string[];
}

async function loadSubject(id: string, from?: string): Promise<Subject> {
  const [model, earlier, { machines }] = await Promise.all([
    get<Model>(apiPath("models", id)),
    from === undefined ? undefined : get<Job>(apiPath("jobs", from), { ops: "false", samples: "false" }),
    get<MachineList>(apiPath("machines")),
  ]);
  const offered = machines.flatMap(
    ({ engines }) =>
      engines.find(({ available, formats }) => available && formats.includes(model.format))?.compute_units ??
      [],
  );
  return { model, earlier, settings: [...new Set([...offered, ...(earlier?.request.compute_units ?? [])])] };
}

function BaseChoice(props: { value: string; onChoice: (id: string) => void }): JSX.Element {
  const [search, setSearch] = useState("");
  const loaded = steady(
    useLoaded(() => get<ModelList>(apiPath("models"), { search: search.trim() }), search),
  );
  const options = (loaded.value?.models ?? []).map(({ id, name, size_bytes }): [string, string] => [
    id,
    `${name} (${bytes(size_bytes)}, ${id.slice(7, 15)})`,
  ]);
  return (
    <div class="row wide-fields">
      <TextField label="Search the models" value={search} onInput={setSearch} />
      <Select
        label="Compare with"
        value={props.value}
        options={[["", "Choose the model before the change"], ...options]}
        onChoice={props.onChoice}
      />
    </div>
  );
}

function Tick(props: { label: string; isOn: boolean; onChange: (isOn: boolean) => void }): JSX.Element {
  return (
    <label>
      <input
        type="checkbox"
        checked={props.isOn}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />{" "}
      {props.label}
    </label>
  );
}

function RunForm({
  kind,
  model,
  earlier,
  settings,
  query,
}: Subject & { kind: string } & Pick<Route, "query">): JSX.Element {
  const [choices, setChoices] = useState(() =>
    choicesOf(
      earlier?.request ?? { function: query.function, chip: CHIPS.find((name) => name === query.chip) },
    ),
  );
  const [sending, setSending] = useState(0);
  const change = (changes: Partial<Choices>): void => setChoices((last) => ({ ...last, ...changes }));
  const action = useAction();
  const signature = signatureOf(model, choices.function);
  const submit = (event: Event): void => {
    event.preventDefault();
    action.run(async () => {
      const request = {
        ...requestOf(kind, choices, signature, earlier),
        model: { id: model.id, name: model.name },
      };
      location.hash = linkTo("jobs", (await post<Job>(apiPath("jobs"), request)).id);
    });
  };
  return (
    <form class="card stack" onSubmit={submit}>
      {earlier?.error && <Notice kind="warning">The last run failed: {earlier.error.detail}</Notice>}
      {kind === "fix" && (
        <>
          <p class="muted">
            This makes a new model with the faults mended, and leaves this one as it is. A shape that you give
            is fixed in it.
          </p>
          <div class="row filters">
            <Select
              label="Chip"
              value={choices.chip}
              options={CHIP_CHOICES}
              onChoice={(chip) => change({ chip })}
            />
          </div>
        </>
      )}
      {kind === "compare" && <BaseChoice value={choices.base} onChoice={(base) => change({ base })} />}
      {model.functions && (
        <div class="row filters">
          <Select
            label="Function"
            value={choices.function}
            options={[
              ["", kind === "fix" ? "All" : "The default"],
              ...model.functions.map(({ name }): [string, string] => [name, name]),
            ]}
            onChoice={(name) => change({ function: name })}
          />
        </div>
      )}
      {signature.inputs.map((input) => (
        <InputFields
          key={input.name}
          input={input}
          choice={choices.inputs[input.name] ?? { shape: "", value: "" }}
          onSending={(isSending) => setSending((last) => last + (isSending ? 1 : -1))}
          onChange={(changes) =>
            setChoices((last) => ({
              ...last,
              inputs: {
                ...last.inputs,
                [input.name]: { shape: "", value: "", ...last.inputs[input.name], ...changes },
              },
            }))
          }
        />
      ))}
      {kind !== "fix" && (
        <>
          <fieldset class="row">
            <legend>
              Settings <span class="muted">With none ticked, all are measured</span>
            </legend>
            {settings.map((name) => (
              <Tick
                label={setting(name)}
                isOn={choices.settings.includes(name)}
                onChange={(isOn) =>
                  change({
                    settings: settings.filter((one) =>
                      one === name ? isOn : choices.settings.includes(one),
                    ),
                  })
                }
              />
            ))}
          </fieldset>
          <Tick
            label="Check the accuracy against float32"
            isOn={choices.accuracy}
            onChange={(accuracy) => change({ accuracy })}
          />
        </>
      )}
      <div class="row filters">
        <TextField
          label="Least SNR, in dB"
          value={choices.leastSnr}
          placeholder={kind === "fix" ? "40" : "No limit"}
          onInput={(leastSnr) => change({ leastSnr })}
        />
        {kind !== "fix" && (
          <>
            <TextField
              label="Project"
              value={choices.project}
              placeholder="default"
              onInput={(project) => change({ project })}
            />
            <TextField
              label="Benchmark"
              value={choices.benchmark}
              placeholder={model.name}
              onInput={(benchmark) => change({ benchmark })}
            />
          </>
        )}
      </div>
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
      <p>
        <button class="primary" disabled={action.isBusy || sending > 0}>
          Run
        </button>
      </p>
    </form>
  );
}

export function RunView({ id, query }: Pick<Route, "id" | "query">): JSX.Element {
  const loaded = useLoaded(() => loadSubject(id, query.from), `${id} ${query.from ?? ""}`);
  const kind =
    [query.kind, loaded.value?.earlier?.kind].find((one) => one !== undefined && one in VERBS) ?? "profile";
  const name = query.name ?? loaded.value?.earlier?.model.name ?? loaded.value?.model.name ?? "a model";
  return (
    <>
      <PageTitle title={`${VERBS[kind] ?? ""} ${name}`}>
        <a class="end" href={linkTo("models", id, { name })}>
          The model's page
        </a>
      </PageTitle>
      <Await loaded={loaded}>
        {(subject) => <RunForm {...subject} model={{ ...subject.model, name }} kind={kind} query={query} />}
      </Await>
    </>
  );
}
