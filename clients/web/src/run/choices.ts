// What the form holds, and how that becomes a job's request.
import type { Job, JobRequest } from "../api/types";
import type { Signature } from "../models/signature";

type Source = NonNullable<JobRequest["inputs"]>[string];

export interface InputChoice {
  shape: string;
  value: string;
  /** The digest of an .npy file that the daemon has. */
  blob?: string;
}

export interface Choices {
  function: string;
  inputs: Record<string, InputChoice | undefined>;
  settings: string[];
  accuracy: boolean;
  leastSnr: string;
  project: string;
  benchmark: string;
  chip: string;
  base: string;
}

export function choicesOf(request: Partial<JobRequest>): Choices {
  const shapes = request.shapes ?? {};
  const sources = request.inputs ?? {};
  const choiceFor = (name: string): InputChoice => {
    const { constant, range, text, blob } = sources[name] ?? {};
    return {
      shape: shapes[name]?.join(", ") ?? "",
      value: text ?? range?.join(" to ") ?? constant?.toString() ?? "",
      blob,
    };
  };
  return {
    function: request.function ?? "",
    inputs: Object.fromEntries(Object.keys({ ...shapes, ...sources }).map((name) => [name, choiceFor(name)])),
    settings: request.compute_units ?? [],
    accuracy: request.accuracy ?? false,
    leastSnr: request.min_snr_db?.toString() ?? "",
    project: request.context?.project ?? "",
    benchmark: request.context?.benchmark ?? "",
    chip: request.chip ?? "m4",
    base: request.base?.id ?? "",
  };
}

function numberIn(text: string, what: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new Error(`${what} must be a number, with a point for decimals, and not "${text}".`);
}

function shapeIn(text: string, name: string): number[] {
  const sizes = text.split(/[\s,x×[\]()]+/).filter(Boolean);
  if (sizes.every((size) => /^[1-9]\d*$/.test(size))) return sizes.map(Number);
  throw new Error(`The shape of ${name} must be sizes such as 1, 512, and not "${text}".`);
}

function sourceIn({ value, blob }: InputChoice, name: string, takesText: boolean): Source | undefined {
  if (blob !== undefined) return { blob };
  if (value.trim() === "") return undefined;
  if (takesText) return { text: value };
  const [low = "", high] = value.split(/ to |\.\./);
  const what = `The value of ${name}`;
  return high === undefined
    ? { constant: numberIn(low, what) }
    : { range: [numberIn(low, what), numberIn(high, what)] };
}

/** What the form does not show is kept from the job that is run again. Throws if a field cannot be read. */
export function requestOf(kind: string, choices: Choices, signature: Signature, earlier?: Job): object {
  const shapes: Record<string, number[]> = {};
  const inputs: Record<string, Source | undefined> = {};
  for (const { name, kind: type } of signature.inputs) {
    const choice = choices.inputs[name];
    if (!choice) continue;
    if (choice.shape.trim() !== "") shapes[name] = shapeIn(choice.shape, name);
    inputs[name] = sourceIn(choice, name, type === "string");
  }
  const given = (text: string): string | undefined => (text.trim() === "" ? undefined : text.trim());
  const kept = earlier?.kind === kind ? earlier.request : undefined;
  const shared = {
    ...kept,
    kind,
    shapes,
    inputs,
    function: given(choices.function),
    submitter: undefined,
    supersede: undefined,
  };
  const leastSnr =
    given(choices.leastSnr) === undefined ? undefined : numberIn(choices.leastSnr, "The least SNR");
  if (kind === "fix") return { ...shared, chip: choices.chip, min_snr_db: leastSnr, engine: undefined };
  if (kind === "compare" && choices.base === "") throw new Error("Choose the model to compare with.");
  return {
    ...shared,
    compute_units: choices.settings.length > 0 ? choices.settings : undefined,
    accuracy: choices.accuracy,
    min_snr_db: leastSnr,
    base:
      kind === "compare"
        ? { ...(kept?.base?.id === choices.base && kept.base), id: choices.base }
        : undefined,
    // A run by hand is not of the earlier job's commit, whose record it would otherwise join.
    context: { project: given(choices.project), benchmark: given(choices.benchmark) },
  };
}
