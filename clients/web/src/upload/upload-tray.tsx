import type { JSX } from "preact";
import { useEffect } from "preact/hooks";

import { Card } from "../parts/layout";
import { Notice } from "../parts/notices";
import { linkTo } from "../route";
import { useStore } from "../store";
import { dismiss, type Outcome, uploads } from "./uploads";

function OutcomeNotice({ model, job, refusal }: Outcome): JSX.Element {
  const page = model && linkTo("models", model.id, { name: model.name });
  if (job) {
    return (
      <Notice kind="note">
        <a href={page}>{job.model.name}</a> is stored, and <a href={linkTo("jobs", job.id)}>its profile</a>{" "}
        was queued.
      </Notice>
    );
  }
  return (
    <Notice kind="error">
      {refusal} {model && <a href={page}>Open the model</a>}
    </Notice>
  );
}

export function UploadTray(): JSX.Element {
  const all = useStore(uploads);
  const isBusy = all.some(({ stage }) => stage !== null);
  useEffect(() => {
    const leaving = new AbortController();
    if (isBusy)
      addEventListener("beforeunload", (event) => event.preventDefault(), { signal: leaving.signal });
    return () => leaving.abort();
  }, [isBusy]);
  return (
    <>
      {all.map((upload) => (
        <Card
          title="Upload"
          aside={
            <button class="end" onClick={() => dismiss(upload)}>
              {upload.stage === null ? "Dismiss" : "Cancel the upload"}
            </button>
          }
        >
          {upload.stage !== null && (
            <label class="stack tight">
              <span>{`${upload.stage} ${upload.name}`}</span>
              <progress value={upload.share} />
            </label>
          )}
          {upload.outcomes.map((outcome) => (
            <OutcomeNotice {...outcome} />
          ))}
        </Card>
      ))}
    </>
  );
}
