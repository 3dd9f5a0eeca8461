// Views live after the #, so that the page works under any path of a proxy.

import { Store } from "./store";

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

/** The current view, with some of its parameters changed. */
export function linkWith(changes: Query): string {
  return linkTo(route.value.view, route.value.id, { ...route.value.query, ...changes });
}
