import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { MODEL_ENDINGS } from "../api/tables";
import { apiPath, messageOf, post } from "../api/client";
import type { Job, Model } from "../api/types";
import { useAction } from "../api/use-action";
import { Notice } from "../parts/notices";
import { linkTo } from "../route";
import { chosenFiles, droppedFiles } from "./files";
import { sendModels, uploadsOf } from "./send";
import type { NamedFile } from "./tar";

interface Refusal {
  detail: string;
  model?: Model;
}

/** A drop anywhere on its children counts. */
export function DropZone({ children }: { children: (prompt: JSX.Element) => JSX.Element }): JSX.Element {
  const [isOver, setOver] = useState(false);
  const [share, setShare] = useState(0);
  const [refusals, setRefusals] = useState<Refusal[]>([]);
  const action = useAction();

  const profile = (files: Promise<NamedFile[]>): void =>
    action.run(async () => {
      setRefusals([]);
      const models: Model[] = [];
      const problems: Refusal[] = [];
      for (const upload of uploadsOf(await files)) {
        setShare(0);
        await sendModels(upload, setShare).then(
          (list) => {
            models.push(...list.models);
            problems.push(...(list.refused ?? []));
          },
          (fault: unknown) => problems.push({ detail: messageOf(fault) }),
        );
      }
      const jobs: Job[] = [];
      for (const model of models) {
        await post<Job>(apiPath("jobs"), { model: { id: model.id, name: model.name } }).then(
          (job) => jobs.push(job),
          (fault: unknown) => problems.push({ detail: messageOf(fault), model }),
        );
      }
      setRefusals(problems);
      if (problems.length === 0) location.hash = linkTo("jobs", jobs.length === 1 ? jobs[0]?.id : "");
    });
  const choose = (files: FileList): void => profile(Promise.resolve(chosenFiles(files)));

  const prompt = (
    <section class="drop" aria-label="Profile a model">
      {action.isBusy ? (
        <label class="stack">
          <strong>{share < 1 ? "Uploading" : "Inspecting"}</strong>
          <progress value={share} />
        </label>
      ) : (
        <>
          <div>
            <strong>Drop a model here to profile it</strong>
            <p class="muted">{MODEL_ENDINGS.join(", ")}, a zip or tar of them, or a .pte</p>
          </div>
          <div class="row">
            <Chooser label="Choose files" isFolder={false} onChoice={choose} />
            <Chooser label="Choose a folder" isFolder onChoice={choose} />
          </div>
        </>
      )}
      {action.error !== null && <Notice kind="error">{action.error}</Notice>}
      {refusals.map(({ detail, model }) => (
        <Notice kind="error">
          {detail}{" "}
          {model?.type === "ml_program" && (
            <a href={linkTo("models", model.id, { name: model.name })}>See its predicted fallback</a>
          )}
        </Notice>
      ))}
    </section>
  );

  return (
    <div
      class={isOver ? "stack is-over" : "stack"}
      onDragOver={(event) => {
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setOver(false);
        if (event.dataTransfer && !action.isBusy) profile(droppedFiles(event.dataTransfer));
      }}
    >
      {children(prompt)}
    </div>
  );
}

function Chooser(props: {
  label: string;
  isFolder: boolean;
  onChoice: (files: FileList) => void;
}): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const open = (): void => {
    if (!input.current) return;
    input.current.webkitdirectory = props.isFolder;
    input.current.click();
  };
  return (
    <>
      <button onClick={open}>{props.label}</button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget: { files } }) => {
          if (files) props.onChoice(files);
        }}
      />
    </>
  );
}
