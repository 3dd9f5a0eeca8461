import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Headings } from "./layout";

// As styles/tables.css has them.
const ROW_HEIGHT = 32;
const VISIBLE_ROWS = 12;
const SPARE_ROWS = 12;

interface Props<Row> {
  label: string;
  headings: string[];
  rows: Row[];
  cells: (row: Row) => ComponentChildren;
  selected?: Row;
  onSelect?: (row: Row) => void;
}

/** Only the rows in view exist, so its length costs nothing. The arrow keys move the selection. */
export function LongTable<Row>({
  label,
  headings,
  rows,
  cells,
  selected,
  onSelect,
}: Props<Row>): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const selectedIndex = selected === undefined ? -1 : rows.indexOf(selected);

  useLayoutEffect(() => {
    if (!box.current) return;
    const top = Math.max(selectedIndex, 0) * ROW_HEIGHT;
    const lowest = top - (VISIBLE_ROWS - 1) * ROW_HEIGHT;
    box.current.scrollTop = Math.min(Math.max(box.current.scrollTop, lowest), top);
    setTopRow(Math.floor(box.current.scrollTop / ROW_HEIGHT));
  }, [rows, selectedIndex]);

  const move = (event: KeyboardEvent): void => {
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: VISIBLE_ROWS,
      PageUp: -VISIBLE_ROWS,
      End: rows.length,
      Home: -rows.length,
    }[event.key];
    if (steps === undefined || !onSelect) return;
    event.preventDefault();
    const row = rows[Math.min(Math.max(selectedIndex + steps, 0), rows.length - 1)];
    if (row !== undefined) onSelect(row);
  };

  const end = Math.min(topRow + VISIBLE_ROWS + SPARE_ROWS, rows.length);
  const first = Math.max(end - VISIBLE_ROWS - 2 * SPARE_ROWS, 0);
  return (
    <div
      ref={box}
      class="scrolls long"
      role="group"
      aria-label={label}
      tabIndex={0}
      onKeyDown={move}
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
    >
      <table aria-rowcount={rows.length + 1}>
        <Headings of={headings} />
        <tbody>
          <tr aria-hidden="true" style={{ height: `${first * ROW_HEIGHT}px` }} />
          {rows.slice(first, end).map((row, offset) => (
            <tr
              key={first + offset}
              aria-rowindex={first + offset + 2}
              class={row === selected ? "selected" : undefined}
              onClick={() => onSelect?.(row)}
            >
              {cells(row)}
            </tr>
          ))}
          <tr aria-hidden="true" style={{ height: `${(rows.length - end) * ROW_HEIGHT}px` }} />
        </tbody>
      </table>
    </div>
  );
}
