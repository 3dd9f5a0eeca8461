// As much of OpenAPI and JSON Schema as the daemon's document uses.

export interface Schema {
  $ref?: string;
  description?: string;
  type?: string | string[];
  enum?: unknown[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  anyOf?: Schema[];
}

export interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  required?: boolean;
  description: string;
  schema: Schema;
}

export interface Body {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema?: Schema; example?: unknown }>;
}

export interface Operation {
  operationId: string;
  summary: string;
  description?: string;
  security?: { token?: string[] }[];
  parameters?: Parameter[];
  requestBody?: Body;
  responses: Record<string, Body>;
}

export interface OpenApi {
  info: { description: string };
  paths: Record<string, Record<string, Operation>>;
}

/** What the $ref leads to, under the node's own words. */
export function resolved<Node extends { $ref?: string }>(node: Node, document: OpenApi): Node {
  if (node.$ref === undefined) return node;
  const target = node.$ref
    .split("/")
    .slice(1)
    .reduce<unknown>((parent, step) => (parent as Record<string, unknown>)[step], document);
  return { ...resolved(target as Node, document), ...node, $ref: undefined };
}

/** A type in words, and the object in it whose fields can be listed. */
export function shapeOf(reference: Schema, document: OpenApi): { type: string; object?: Schema } {
  const schema = resolved(reference, document);
  if (schema.enum) return { type: schema.enum.map(String).join(" | ") };
  if (schema.anyOf) {
    const choices = schema.anyOf.map((choice) => shapeOf(choice, document));
    return { type: choices.map(({ type }) => type).join(" | "), object: choices[0]?.object };
  }
  const type = [schema.type ?? "any"].flat().join(" | ");
  if (schema.properties) return { type, object: schema };
  const member = schema.items ?? schema.additionalProperties;
  if (typeof member !== "object") return { type };
  const inner = shapeOf(member, document);
  return { ...inner, type: `${schema.items ? "array" : "map"} of ${inner.type}` };
}
