import type { JSX } from "preact";
import type { Device, Shares } from "../api/types";
import { percent } from "../format";

export const DEVICES: Device[] = ["ane", "gpu", "cpu"];

export function ShareBar({ shares }: { shares: Shares }): JSX.Element {
  const used = DEVICES.filter((device) => shares[device] > 0);
  return (
    <div class="shares">
      <div class="bar" aria-hidden="true">
        {used.map((device) => (
          <span class={device} style={{ flexGrow: shares[device] }} />
        ))}
      </div>
      {used.map((device) => `${device.toUpperCase()} ${percent(shares[device])}`).join(" · ")}
    </div>
  );
}
