import { type Query, withQuery } from "../route";
import { credentials, noteRefusal } from "./session";
import type { Problem } from "./types";

export class Unreachable extends Error {
  constructor() {
    super(`The daemon at ${location.host} does not answer. Check that aneprofd is running.`);
  }
}

/** The document of a good answer. Anything else is thrown, in the daemon's words. */
export function readAnswer(status: number, contentType: string | null, body: string): unknown {
  // Whatever is not JSON comes from a proxy that could not reach the daemon.
  if (!contentType?.includes("json")) throw new Unreachable();
  const document: unknown = JSON.parse(body);
  if (status < 400) return document;
  const { detail } = document as Problem;
  if (status === 401) noteRefusal(detail);
  throw new Error(detail);
}

async function send(path: string, options: RequestInit): Promise<unknown> {
  const unreachable = (): never => {
    throw new Unreachable();
  };
  const response = await fetch(path, { ...options, headers: credentials() }).catch(unreachable);
  const body = await response.text().catch(unreachable);
  return readAnswer(response.status, response.headers.get("Content-Type"), body);
}

export function apiPath(...steps: string[]): string {
  return ["v1", ...steps].map(encodeURIComponent).join("/");
}

export async function get<T>(path: string, query: Query = {}): Promise<T> {
  return (await send(withQuery(path, query), {})) as T;
}

export async function post<T>(path: string, body?: object): Promise<T> {
  return (await send(path, { method: "POST", body: JSON.stringify(body) })) as T;
}

/** A plain link would carry no token. */
export async function download(path: string, name: string): Promise<void> {
  const response = await fetch(path, { headers: credentials() });
  if (!response.ok) readAnswer(response.status, response.headers.get("Content-Type"), await response.text());
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

export function messageOf(fault: unknown): string {
  return fault instanceof Error ? fault.message : String(fault);
}
