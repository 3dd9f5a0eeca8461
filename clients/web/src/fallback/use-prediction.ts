import { apiPath, get } from "../api/client";
import type { Fallback } from "../api/types";
import { type Loaded, useLoaded } from "../api/use-loaded";
import type { Query } from "../route";

type Chip = NonNullable<Fallback["chip"]>;

export const CHIPS: Chip[] = ["m1", "m2", "m3", "m4", "m5", "m6", "a14", "a15", "a16", "a17", "a18", "a19"];
export const CHIP_CHOICES = CHIPS.map((name): [string, string] => [name, name.toUpperCase()]);

export function usePrediction(model: string, query: Query): Loaded<Fallback> {
  return useLoaded(
    () => get<Fallback>(apiPath("models", model, "fallback"), query),
    JSON.stringify([model, query]),
  );
}
