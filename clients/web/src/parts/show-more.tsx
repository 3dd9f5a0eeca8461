import type { JSX } from "preact";

import { useParameter } from "../route";

// The daemon gives no more of anything at once.
const MOST = 1000;

interface Limit {
  value: number;
  raise: () => void;
}

export function useLimit(step: number): Limit {
  const [text, setText] = useParameter("shown", String(step));
  const value = Math.min(Math.max(Math.floor(Number(text)) || step, 1), MOST);
  return { value, raise: () => setText(String(value + step)) };
}

export function ShowMore({ limit, what }: { limit: Limit; what: string }): JSX.Element {
  if (limit.value >= MOST) return <p class="muted">Search or filter to see other {what}.</p>;
  return (
    <p>
      <button onClick={limit.raise}>Show more {what}</button>
    </p>
  );
}
