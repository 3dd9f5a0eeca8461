import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type OpenApi, resolved, type Schema, shapeOf } from "./openapi";

/** Descriptions are Markdown, of which they use only code spans. */
export function Described({ text = "" }: { text?: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

export function Field(props: {
  name: string;
  note?: string;
  schema: Schema;
  document: OpenApi;
}): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const schema = resolved(props.schema, props.document);
  const { type, object } = shapeOf(schema, props.document);
  const notes = [
    type,
    props.note,
    schema.default !== undefined && `by default ${JSON.stringify(schema.default)}`,
  ];
  return (
    <li>
      <code>
        <strong>{props.name}</strong>
      </code>{" "}
      <span class="muted small">{notes.filter(Boolean).join(" · ")}</span>
      <p>
        <Described text={schema.description} />
      </p>
      {object && (
        <details onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>Fields of {props.name}</summary>
          {isOpen && <Fields of={object} document={props.document} />}
        </details>
      )}
    </li>
  );
}

export function Fields({ of, document }: { of: Schema; document: OpenApi }): JSX.Element {
  return (
    <ul class="fields">
      {Object.entries(of.properties ?? {}).map(([name, schema]) => (
        <Field
          name={name}
          note={of.required?.includes(name) ? "required" : undefined}
          schema={schema}
          document={document}
        />
      ))}
    </ul>
  );
}
