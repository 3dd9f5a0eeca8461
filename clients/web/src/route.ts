// Views live after the #, so that the page works under any path of a proxy.

import { Store, useStore } from "./store";

export type Query = Record<string, string | number | boolean | null | undefined>;

export interface Route {
  view: string;
  id: string;
  query: Record<string, string | undefined>;
}

function readRoute(): Route {
  const [path = "", ...search] = location.hash.replace(/^#\/?/, "").split("?");
  const [view = "", id = ""] = path.split("/");
  return {
    view,
    // Unlike decodeURIComponent, this takes a stray percent sign.
    id: new URLSearchParams(`id=${id}`).get("id") ?? "",
    query: Object.fromEntries(new URLSearchParams(search.join("?"))),
  };
}

export const route = new Store(readRoute());
addEventListener("hashchange", () => route.set(readRoute()));

/** Leaves out the parameters that are empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).map(([name, value]) => [name, String(value ?? "")]);
  const search = new URLSearchParams(given.filter(([, value]) => value !== "")).toString();
  return search ? `${path}?${search}` : path;
}

export function linkTo(view: string, id = "", query: Query = {}): string {
  return withQuery(id ? `#/${view}/${encodeURIComponent(id)}` : `#/${view}`, query);
}

/** Keeps a choice within a view in the address, without a step in the browser's history. */
export function remember(changes: Query): void {
  history.replaceState(null, "", linkWith(changes));
  route.set(readRoute());
}

/** Links gather parameters such as utm_source, which the daemon would refuse. */
export function only(query: Route["query"], names: readonly string[]): Route["query"] {
  return Object.fromEntries(Object.entries(query).filter(([name]) => names.includes(name)));
}

export function useParameter(name: string, usual = ""): [string, (value: string) => void] {
  const value = useStore(route).query[name] ?? usual;
  return [value, (next) => remember({ [name]: next === usual ? "" : next })];
}

/** The current view, with some of its parameters changed. */
export function linkWith(changes: Query): string {
  return linkTo(route.value.view, route.value.id, { ...route.value.query, ...changes });
}
