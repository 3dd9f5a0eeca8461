// Uploads live outside the views, so that they go on while the user looks at other pages.
import { apiPath, messageOf, post } from "../api/client";
import type { Job, Model } from "../api/types";
import { linkTo, route } from "../route";
import { Store } from "../store";
import type { NamedFile } from "./files";
import { sendModels, uploadsOf } from "./send";

export interface Outcome {
  model?: Model;
  job?: Job;
  refusal?: string;
}

export interface Upload {
  name: string;
  /** It is null once the upload has ended. */
  stage: string | null;
  share: number;
  outcomes: Outcome[];
  canceling: AbortController;
}

export const uploads = new Store<Upload[]>([]);

export function dismiss(upload: Upload): void {
  upload.canceling.abort();
  uploads.set(uploads.value.filter((other) => other !== upload));
}

async function profile(model: Model): Promise<Outcome> {
  try {
    return { model, job: await post<Job>(apiPath("jobs"), { model: { id: model.id, name: model.name } }) };
  } catch (fault) {
    return { model, refusal: messageOf(fault) };
  }
}

export async function uploadAndProfile(chosen: Promise<NamedFile[]>): Promise<void> {
  const startedOn = route.value;
  const upload: Upload = {
    name: "",
    stage: "Reading",
    share: 0,
    outcomes: [],
    canceling: new AbortController(),
  };
  const { signal } = upload.canceling;
  const change = (changes: Partial<Upload>): void => {
    Object.assign(upload, changes);
    uploads.set([...uploads.value]);
  };
  const refuse = (fault: unknown): void => void upload.outcomes.push({ refusal: messageOf(fault) });
  const send = async (files: NamedFile[]): Promise<void> => {
    change({ name: files[0]?.path.replace(/\/.*/, "") ?? "" });
    const list = await sendModels(files, { signal, onProgress: (stage, share) => change({ stage, share }) });
    for (const { detail } of list.refused ?? []) upload.outcomes.push({ refusal: detail });
    for (const model of list.models) if (!signal.aborted) upload.outcomes.push(await profile(model));
  };

  uploads.set([...uploads.value.filter(({ stage }) => stage !== null), upload]);
  try {
    for (const files of uploadsOf(await chosen)) await send(files).catch(refuse);
  } catch (fault) {
    refuse(fault);
  }
  change({ stage: null });
  // Only someone who has stayed to watch, and has nothing more to read here, is taken to the result.
  if (signal.aborted || route.value !== startedOn || upload.outcomes.some(({ job }) => !job)) return;
  dismiss(upload);
  location.hash = linkTo("jobs", upload.outcomes.length === 1 ? upload.outcomes[0]?.job?.id : "");
}
