import type { Feature, Model } from "../api/types";

export type Signature = Pick<Model, "inputs" | "outputs" | "states">;

export function signatureOf(model: Model, name?: string): Signature {
  return model.functions?.find((one) => one.name === name) ?? model;
}

export function isFlexible({ shape, shape_range, enumerated_shapes }: Feature): boolean {
  return !shape || shape.includes(-1) || shape_range !== undefined || enumerated_shapes !== undefined;
}

export function shapeText({ shape, axis_names, shape_range, enumerated_shapes }: Feature): string {
  if (enumerated_shapes) return enumerated_shapes.map((one) => one.join(" × ")).join(", or ");
  if (shape_range)
    return shape_range.map(({ min, max }) => (min === max ? min : `${min} to ${max ?? "any"}`)).join(" × ");
  const nameOf = (axis: number): string => (axis_names?.[axis] ?? "").replace(/^$/, "any");
  return shape?.map((size, axis) => (size < 0 ? nameOf(axis) : size)).join(" × ") ?? "any";
}

/** Fallback is predicted, and a model is checked, only for these. */
export function isProgram({ type }: Model): boolean {
  return type === "ml_program" || type.startsWith("pipeline");
}
