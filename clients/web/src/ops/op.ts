import type { Device, Fallback, Measurement } from "../api/types";
import { milliseconds } from "../format";

/** An op of a measurement or of a fallback report, as the strip and the table show it. */
export interface Op {
  number: number;
  name: string;
  type: string;
  device: Device | null;
  costPercent: number | null;
  remark: string;
  details: [string, string | undefined][];
}

function listed<T>(byBackEnd: Record<string, T> | undefined, text: (value: T) => string): string {
  return Object.entries(byBackEnd ?? {})
    .map(([backEnd, value]) => `${backEnd}: ${text(value)}`)
    .join(", ");
}

function fullName({ name, stage }: { name: string; stage?: string }): string {
  return stage === undefined ? name : `${stage}/${name}`;
}

export function opsOfMeasurement({ operations = [] }: Measurement): Op[] {
  return operations.map((op, index) => ({
    number: index + 1,
    name: fullName(op),
    type: op.type,
    device: op.device,
    costPercent: op.cost_percent,
    remark: op.time_ms === null ? (op.detail?.validation_messages.ane ?? "") : milliseconds(op.time_ms),
    details: [
      ["Can run on", op.supported_devices?.join(", ").toUpperCase()],
      ["Back end", op.detail?.selected_backend ?? undefined],
      ["Core ML's estimates", listed(op.detail?.estimated_ms, milliseconds)],
      ["Refusals", listed(op.detail?.validation_messages, String)],
    ],
  }));
}

export function opsOfFallback({ operations = [] }: Fallback): Op[] {
  return operations.map((op, index) => ({
    number: index + 1,
    name: fullName(op),
    type: op.type,
    device: op.device,
    costPercent: op.cost_percent ?? null,
    remark: op.reason ?? "",
    details: [
      ["The ANE supports it", op.ane_supported === null ? "unknown" : op.ane_supported ? "yes" : "no"],
      ["Confidence", op.confidence],
      ["Message", op.message],
      ["Further causes", op.further_causes?.join(", ")],
    ],
  }));
}
