import type { JSX } from "preact";
import { apiPath, get } from "../api/client";
import type { Fallback } from "../api/types";
import { type Loaded, useLoaded } from "../api/use-loaded";
import { PageTitle, Select, setParameter } from "../parts/layout";
import { Await } from "../parts/notices";
import { type Query, type Route } from "../route";
import { FallbackReport } from "./fallback-report";

export const CHIPS = ["m1", "m2", "m3", "m4", "m5"];

export function usePrediction(model: string, query: Query): Loaded<Fallback> {
  return useLoaded(
    () => get<Fallback>(apiPath("models", model, "fallback"), query),
    JSON.stringify([model, query]),
  );
}

export function PredictionView({ id, query }: Pick<Route, "id" | "query">): JSX.Element {
  const chip = CHIPS.find((name) => name === query.chip) ?? "m4";
  const loaded = usePrediction(id, { chip, function: query.function, ops: true });
  // The same files may be stored under several names, and only the link knows which one is meant.
  const title = query.name ?? loaded.value?.model.name ?? "Predicted fallback";
  return (
    <>
      <PageTitle title={title}>
        <div class="end">
          <Select
            label="Chip"
            value={chip}
            options={CHIPS.map((name) => [name, name.toUpperCase()])}
            onChoice={(value) => setParameter("chip", value)}
          />
        </div>
      </PageTitle>
      <Await loaded={loaded}>{(fallback) => <FallbackReport key={chip} fallback={fallback} />}</Await>
    </>
  );
}
