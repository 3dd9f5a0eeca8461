import type { JSX } from "preact";

import { apiPath, get } from "../api/client";
import type { Fallback } from "../api/types";
import { useLoaded } from "../api/use-loaded";
import { willNotLoad } from "../check/findings";
import { percent } from "../format";
import { Tag } from "../parts/labels";
import { Card } from "../parts/layout";
import { Await } from "../parts/notices";
import { remember } from "../route";

export function ChipShares(props: { model: string; function?: string; chosen: string }): JSX.Element {
  const query = { chip: "all", function: props.function };
  const loaded = useLoaded(
    () => get<{ fallbacks: Fallback[] }>(apiPath("models", props.model, "fallback"), query),
    JSON.stringify([props.model, query]),
  );
  return (
    <Card title="Cost on the Neural Engine, by chip" aside={<Tag tone="doubt">predicted</Tag>}>
      <Await loaded={loaded}>
        {({ fallbacks }) => (
          <div class="chips">
            {fallbacks.map(({ chip, placement, findings }) => (
              <button aria-pressed={chip === props.chosen} onClick={() => remember({ chip })}>
                <strong>{chip?.toUpperCase()}</strong>{" "}
                {willNotLoad(findings) ? "no load" : percent((placement.by_cost ?? placement.by_count).ane)}
              </button>
            ))}
          </div>
        )}
      </Await>
    </Card>
  );
}
