import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { linkWith } from "../route";

export function PageTitle({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  useEffect(() => {
    document.title = `${title} · aneprof`;
  }, [title]);
  return (
    <header class="row">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

export function Card(props: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="card stack" aria-label={props.title}>
      <header class="row">
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

/** Names with their values, side by side. One without a value is left out. */
export function Facts({
  of,
  isLarge = false,
}: {
  of: [string, ComponentChildren][];
  isLarge?: boolean;
}): JSX.Element {
  return (
    <dl class={isLarge ? "facts large" : "facts"}>
      {of.map(
        ([name, value]) =>
          Boolean(value) && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** A heading that starts with > is that of a column of figures. */
export function Headings({ of }: { of: string[] }): JSX.Element {
  return (
    <thead>
      <tr>
        {of.map((heading) => (
          <th scope="col" class={heading.startsWith(">") ? "figure" : undefined}>
            {heading.replace(/^>/, "")}
          </th>
        ))}
      </tr>
    </thead>
  );
}

export function Table({
  headings,
  children,
}: {
  headings: string[];
  children: ComponentChildren;
}): JSX.Element {
  // On a narrow screen a row wraps, and styles/tables.css puts these over its cells.
  const labels = headings.map(
    (heading, index) => [`--heading-${index + 1}`, JSON.stringify(heading.replace(/^>/, ""))] as const,
  );
  return (
    <div class="scrolls wraps" tabIndex={0}>
      <table style={Object.fromEntries(labels)}>
        <Headings of={headings} />
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Select(props: {
  label: string;
  value: string;
  options: [value: string, text: string][];
  onChoice: (value: string) => void;
}): JSX.Element {
  const isListed = props.options.some(([value]) => value === props.value);
  return (
    <label class="field">
      <span>{props.label}</span>
      <select
        aria-label={props.label}
        value={props.value}
        onChange={(event) => props.onChoice(event.currentTarget.value)}
      >
        {props.options.map(([value, text]) => (
          <option value={value}>{text}</option>
        ))}
        {!isListed && <option value={props.value}>{props.value}</option>}
      </select>
    </label>
  );
}

export function TextField(props: {
  label: string;
  value: string;
  placeholder?: string;
  onInput: (value: string) => void;
}): JSX.Element {
  return (
    <label class="field grows">
      <span>{props.label}</span>
      <input
        value={props.value}
        placeholder={props.placeholder}
        autocomplete="off"
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
    </label>
  );
}

/** A new filter starts at the first page. */
export function setParameter(name: string, value: string): void {
  location.hash = linkWith({ [name]: value, page_token: "" });
}

export function anyOf(values: string[], text: (value: string) => string = String): [string, string][] {
  return [["", "Any"], ...values.map((value): [string, string] => [value, text(value)])];
}
