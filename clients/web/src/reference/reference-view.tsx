import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { apiPath, get } from "../api/client";
import { useLoaded } from "../api/use-loaded";
import { Tag } from "../parts/labels";
import { PageTitle } from "../parts/layout";
import { Await } from "../parts/notices";
import { linkTo } from "../route";
import { Described, Field, Fields } from "./fields";
import { type Body, type OpenApi, type Operation, type Parameter, resolved, shapeOf } from "./openapi";

function BodySection({
  title,
  body,
  document,
}: {
  title: string;
  body: Body;
  document: OpenApi;
}): JSX.Element {
  const { description, content = {} } = resolved(body, document);
  const schema = Object.values(content).find((media) => media.schema)?.schema;
  const object = schema && shapeOf(schema, document).object;
  return (
    <div class="stack tight">
      <h3>
        {title} <span class="muted small">{Object.keys(content).join(", ")}</span>
      </h3>
      <p>
        <Described text={description} />
      </p>
      {object && <Fields of={object} document={document} />}
    </div>
  );
}

function exampleOf(method: string, path: string, parameters: Parameter[], body?: Body): string {
  const needed = parameters
    .filter((one) => one.in === "query" && one.required)
    .map(({ name }) => `${name}={${name}}`);
  const target = [path, needed.join("&")]
    .filter(Boolean)
    .join("?")
    .replace(/\{(\w+)\}/g, (_, name: string) => `$${name.toUpperCase()}`);
  const example = body?.content?.["application/json"]?.example;
  const data = example === undefined ? " --data-binary @FILE" : ` -d '${JSON.stringify(example)}'`;
  const url = new URL(target.slice(1), location.href).href;
  return `curl ${method === "get" ? "" : `-X ${method.toUpperCase()} `}"${url}"${body ? data : ""}`;
}

function OperationDetails({
  method,
  path,
  operation,
  document,
}: {
  method: string;
  path: string;
  operation: Operation;
  document: OpenApi;
}): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.parentElement?.scrollIntoView({ block: "nearest" }), []);
  const parameters = (operation.parameters ?? []).map((parameter) => resolved(parameter, document));
  return (
    <div ref={box} class="stack details">
      {operation.description && (
        <p>
          <Described text={operation.description} />
        </p>
      )}
      <pre aria-label="Example">{exampleOf(method, path, parameters, operation.requestBody)}</pre>
      {parameters.length > 0 && (
        <div class="stack tight">
          <h3>Parameters</h3>
          <ul class="fields">
            {parameters.map(({ name, in: place, required, description, schema }) => (
              <Field
                name={name}
                note={`in the ${place}${required ? " · required" : ""}`}
                schema={{ ...schema, description }}
                document={document}
              />
            ))}
          </ul>
        </div>
      )}
      {operation.requestBody && (
        <BodySection title="Request" body={operation.requestBody} document={document} />
      )}
      {Object.entries(operation.responses).map(([status, body]) => (
        <BodySection
          title={status === "default" ? "A refusal" : `Response ${status}`}
          body={body}
          document={document}
        />
      ))}
    </div>
  );
}

export function ReferenceView({ opened }: { opened?: string }): JSX.Element {
  const loaded = useLoaded(() => get<OpenApi>(apiPath("openapi.json")), "");
  return (
    <>
      <PageTitle title="API reference">
        <a class="end" href="llms.txt">
          A one-page guide with curl
        </a>
      </PageTitle>
      <Await loaded={loaded}>
        {(document) => (
          <>
            <p class="muted">{document.info.description}</p>
            <ul class="card routes">
              {Object.entries(document.paths).flatMap(([path, operations]) =>
                Object.entries(operations).map(([method, operation]) => {
                  const isOpen = operation.operationId === opened;
                  const scope = operation.security?.[0]?.token?.[0];
                  return (
                    <li>
                      <a
                        class="row"
                        href={linkTo("api", "", { route: isOpen ? "" : operation.operationId })}
                        aria-expanded={isOpen}
                      >
                        <code class="method">{method.toUpperCase()}</code>
                        <code>
                          <strong>{path}</strong>
                        </code>
                        <span class="muted grows">
                          <Described text={operation.summary} />
                        </span>
                        <span class="end">
                          <Tag>{scope === undefined ? "open to all" : `scope ${scope}`}</Tag>
                        </span>
                      </a>
                      {isOpen && (
                        <OperationDetails
                          method={method}
                          path={path}
                          operation={operation}
                          document={document}
                        />
                      )}
                    </li>
                  );
                }),
              )}
            </ul>
          </>
        )}
      </Await>
    </>
  );
}
