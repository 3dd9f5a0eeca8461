import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count, integer, percent } from "../format";
import { DeviceName } from "../parts/labels";
import { anyOf, Facts, Select } from "../parts/layout";
import { LongTable } from "../parts/long-table";
import { Empty } from "../parts/notices";
import { DEVICES } from "../parts/share-bar";
import type { Op } from "./op";
import { OpStrip } from "./op-strip";
import { useParameter } from "../route";

function cellsOf(op: Op): JSX.Element {
  return (
    <>
      <td class="figure muted">{op.number}</td>
      <td class="op-name" title={op.name}>
        <code dir="ltr">{op.name}</code>
      </td>
      <td title={op.type}>{op.type}</td>
      <td>
        <DeviceName device={op.device} />
      </td>
      <td class="figure">{percent(op.costPercent)}</td>
      <td class="muted" title={op.remark}>
        {op.remark}
      </td>
    </>
  );
}

/** `remarks` is the heading of the last column. */
export function OpExplorer({ ops, remarks }: { ops: Op[]; remarks: string }): JSX.Element {
  const hasCosts = useMemo(() => ops.some((op) => op.costPercent), [ops]);
  const [search, setSearch] = useParameter("search");
  const [device, setDevice] = useParameter("device");
  const [order, setOrder] = useParameter("order", "execution");
  const [size, setSize] = useParameter("strip", hasCosts ? "cost" : "count");
  const [number, setNumber] = useParameter("op");
  const selected = useMemo(() => ops.find((op) => String(op.number) === number), [ops, number]);
  const setSelected = (op?: Op): void => setNumber(String(op?.number ?? ""));
  const [pointed, setPointed] = useState<Op>();

  const rows = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/);
    const found = ops.filter((op) => {
      const text = `${op.name} ${op.type} ${op.remark}`.toLowerCase();
      return (device === "" || op.device === device) && words.every((word) => text.includes(word));
    });
    return order === "cost"
      ? found.sort((one, other) => (other.costPercent ?? 0) - (one.costPercent ?? 0))
      : found;
  }, [ops, search, device, order]);

  const marked = pointed ?? selected;
  return (
    <>
      <div class="stack tight">
        <OpStrip
          ops={ops}
          isByCost={size === "cost"}
          marked={marked}
          onPoint={setPointed}
          onSelect={setSelected}
        />
        <p class="caption">
          {marked
            ? `Op ${marked.number}: ${marked.name}, ${marked.type}${hasCosts ? `, ${percent(marked.costPercent)} of the cost` : ""}`
            : `${count(ops.length, "op")} in execution order, ${size === "cost" ? "each as wide as its cost" : "all equally wide"}`}
        </p>
      </div>
      <div class="row filters">
        <label class="field grows">
          <span>Search</span>
          <input
            type="search"
            placeholder="Name, type or cause"
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        </label>
        <Select
          label="Device"
          value={device}
          options={anyOf(DEVICES, (name) => name.toUpperCase())}
          onChoice={setDevice}
        />
        {hasCosts && (
          <>
            <Select
              label="Order"
              value={order}
              options={[
                ["execution", "Execution"],
                ["cost", "Costliest first"],
              ]}
              onChoice={setOrder}
            />
            <Select
              label="Strip"
              value={size}
              options={[
                ["cost", "By cost"],
                ["count", "By count"],
              ]}
              onChoice={setSize}
            />
          </>
        )}
      </div>
      {rows.length > 0 ? (
        <div class="ops">
          <LongTable
            label="Op table"
            headings={[">#", "Op", "Type", "Device", ">Cost", remarks]}
            rows={rows}
            cells={cellsOf}
            selected={selected}
            onSelect={setSelected}
          />
        </div>
      ) : (
        <Empty>No op matches.</Empty>
      )}
      <div class="stack tight" role="status">
        {rows.length > 0 && rows.length < ops.length && (
          <p class="muted small">
            {integer(rows.length)} of {count(ops.length, "op")}
          </p>
        )}
        {selected && <Facts of={[["Selected op", <code>{selected.name}</code>], ...selected.details]} />}
      </div>
    </>
  );
}
