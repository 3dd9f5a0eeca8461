import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { MODEL_ENDINGS, WRAPPER_ENDINGS } from "../api/tables";
import { chosenFiles, droppedFiles } from "./files";
import { uploadAndProfile } from "./uploads";

/** A drop anywhere on its children counts. */
export function DropZone({ children }: { children: (prompt: JSX.Element) => JSX.Element }): JSX.Element {
  const [isOver, setOver] = useState(false);
  const choose = (files: FileList): void => void uploadAndProfile(Promise.resolve(chosenFiles(files)));
  const prompt = (
    <section class="drop" aria-label="Profile a model">
      <div>
        <strong>Drop a model here to profile it</strong>
        <p class="muted">{[...MODEL_ENDINGS, ...WRAPPER_ENDINGS].join(", ")}, or a zip or tar of models</p>
      </div>
      <div class="row">
        <Chooser label="Choose files" isFolder={false} onChoice={choose} />
        <Chooser label="Choose a folder" isFolder onChoice={choose} />
      </div>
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
        if (event.dataTransfer) void uploadAndProfile(droppedFiles(event.dataTransfer));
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
        onChange={({ currentTarget }) => {
          if (currentTarget.files) props.onChoice(currentTarget.files);
          // Otherwise choosing the same files again would do nothing.
          currentTarget.value = "";
        }}
      />
    </>
  );
}
