import type { ComponentChildren, JSX } from "preact";
import { download } from "../api/client";
import type { Measurement } from "../api/types";
import { useAction } from "../api/use-action";
import { bytes, DASH, milliseconds } from "../format";
import { Card, Table } from "../parts/layout";
import { Notice } from "../parts/notices";

type Breakdown = NonNullable<Measurement["breakdown"]>;
type Figure = Exclude<keyof Breakdown, "program" | "compile_cache">;

const COLUMNS: [Figure, string, (value: number) => string][] = [
  ["import_ms", "Import", milliseconds],
  ["compile_ms", "Compile", milliseconds],
  ["load_ms", "Load", milliseconds],
  ["input_copy_ms", "Copy in", milliseconds],
  ["weight_rewrite_ms", "Rewrite weights", milliseconds],
  ["surface_copy_ms", "Copy across", milliseconds],
  ["evaluate_ms", "Evaluate", milliseconds],
  ["output_copy_ms", "Copy out", milliseconds],
  ["tflop_per_s", "TFLOP/s", (value): string => value.toPrecision(3)],
  ["module_size_bytes", "Module", bytes],
];

export function BreakdownCard({
  whole,
  programs,
  aside,
}: {
  whole: Breakdown;
  programs: Breakdown[];
  aside: ComponentChildren;
}): JSX.Element {
  const columns = COLUMNS.filter(([figure]) => whole[figure] !== undefined);
  return (
    <Card title="Step by step" aside={aside}>
      <Table headings={["Program", ...columns.map(([, heading]) => `>${heading}`)]}>
        {[...programs, whole].map((row) => (
          <tr>
            <td class="name">{row.program ?? "The whole"}</td>
            {columns.map(([figure, , text]) => {
              const value = row[figure];
              return <td class="figure">{value === undefined ? DASH : text(value)}</td>;
            })}
          </tr>
        ))}
      </Table>
    </Card>
  );
}

export function ToolsCard({ tools }: { tools: NonNullable<Measurement["tools"]> }): JSX.Element {
  const saving = useAction();
  const buttons = tools.files.map(
    ({ name, blob }) =>
      blob && (
        <button
          onClick={() => {
            saving.run(() => download(`/v1/blobs/${blob}`, name));
          }}
        >
          Download {name}
        </button>
      ),
  );
  return (
    <Card title="Commands" aside={buttons}>
      <pre>{tools.commands.map(({ command }) => command).join("\n")}</pre>
      <p class="muted small">
        {Object.entries(tools.versions)
          .map(([tool, version]) => `${tool} ${version}`)
          .join(", ")}
      </p>
      {saving.error && <Notice kind="error">{saving.error}</Notice>}
    </Card>
  );
}
