import type { JSX } from "preact";
import type { ChangePoint, Metric } from "../api/types";
import { METRICS, rise } from "../format";
import { Tag } from "../parts/labels";

export function ChangeSize({ of, metric }: { of: ChangePoint; metric: Metric }): JSX.Element {
  const { format } = METRICS[metric];
  const size = of.before > 0 ? `${rise(of.after / of.before)} ` : "";
  return (
    <>
      <Tag tone={of.mark !== "none" ? "plain" : of.is_worse ? "bad" : "good"}>
        {`${of.after > of.before ? "▲" : "▼"} ${size}${of.is_worse ? "worse" : "better"}`}
      </Tag>{" "}
      {format(of.before)} → {format(of.after)}
    </>
  );
}
