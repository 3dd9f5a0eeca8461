import type { JSX } from "preact";

import type { Feature } from "../api/types";
import { useAction } from "../api/use-action";
import { isFlexible, shapeText } from "../models/signature";
import { TextField } from "../parts/layout";
import { Notice } from "../parts/notices";
import { sendFile } from "../upload/send";
import type { InputChoice } from "./choices";

interface Props {
  input: Feature;
  choice: InputChoice;
  onChange: (change: Partial<InputChoice>) => void;
  /** The form must not be sent while a file is on its way. */
  onSending: (isSending: boolean) => void;
}

function usualValues({ kind, values }: Feature): string {
  if (kind === "string") return "A fixed sentence";
  if (!values) return kind === "image" ? "0 to 255" : "0 to 1";
  return values.low === values.high ? String(values.low) : `${values.low} to ${values.high}`;
}

export function InputFields({ input, choice, onChange, onSending }: Props): JSX.Element {
  const sending = useAction();
  const send = (file?: File): void =>
    sending.run(async () => {
      onSending(true);
      const transfer = { signal: new AbortController().signal, onProgress: () => undefined };
      try {
        onChange({ blob: file && (await sendFile(file, transfer)) });
      } finally {
        onSending(false);
      }
    });
  const usualShape = input.shape?.map((size) => Math.abs(size)).join(", ");
  return (
    <fieldset class="stack tight">
      <legend>
        <code>{input.name}</code> <span class="muted">{[input.dtype, shapeText(input)].join(" ")}</span>
      </legend>
      <div class="row filters">
        {isFlexible(input) && (
          <TextField
            label="Shape"
            value={choice.shape}
            placeholder={usualShape}
            onInput={(shape) => onChange({ shape })}
          />
        )}
        {choice.blob === undefined ? (
          <>
            <TextField
              label="Value or range"
              value={choice.value}
              placeholder={usualValues(input)}
              onInput={(value) => onChange({ value })}
            />
            <label class="field grows">
              <span>Or an .npy file</span>
              <input type="file" accept=".npy" onChange={(event) => send(event.currentTarget.files?.[0])} />
            </label>
          </>
        ) : (
          <p>
            Its values come from a file.{" "}
            <button type="button" class="link" onClick={() => onChange({ blob: undefined })}>
              Do not use it
            </button>
          </p>
        )}
      </div>
      {sending.error !== null && <Notice kind="error">{sending.error}</Notice>}
    </fieldset>
  );
}
