import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

import { apiPath, post, readAnswer, Unreachable } from "../api/client";
import { credentials } from "../api/session";
import type { ModelList } from "../api/types";
import type { NamedFile } from "./files";

const ARCHIVE = /^[^/]*\.(zip|tar|tar\.\w+|tgz|tbz2|txz|tzst|pte)$/i;
// A hidden folder, such as .git, is no part of a model.
const HIDDEN_FOLDER = /\/\.[^/]*\//;
const CHUNK_BYTES = 4 << 20;

export interface Transfer {
  signal: AbortSignal;
  onProgress: (stage: string, share: number) => void;
}

/** The daemon opens no archive within another, so each goes by itself. */
export function uploadsOf(files: NamedFile[]): NamedFile[][] {
  const archives = files.filter(({ path }) => ARCHIVE.test(path)).map((archive) => [archive]);
  const rest = files.filter(({ path }) => !ARCHIVE.test(path) && !HIDDEN_FOLDER.test(path));
  return rest.length === 0 && archives.length > 0 ? archives : [rest, ...archives];
}

/** The browser's own SHA-256 needs the whole file in memory, and a page that came over HTTPS. */
async function digestOf(file: Blob, { signal, onProgress }: Transfer): Promise<string> {
  const hash = sha256.create();
  for (let start = 0; start < file.size; start += CHUNK_BYTES) {
    signal.throwIfAborted();
    onProgress("Reading", start / file.size);
    hash.update(new Uint8Array(await file.slice(start, start + CHUNK_BYTES).arrayBuffer()));
  }
  return `sha256:${bytesToHex(hash.digest())}`;
}

/** It is not fetch, which tells nothing of an upload's progress. */
async function exchange(
  method: string,
  digest: string,
  transfer: Transfer,
  file?: Blob,
): Promise<XMLHttpRequest> {
  transfer.signal.throwIfAborted();
  const request = new XMLHttpRequest();
  request.open(method, apiPath("blobs", digest));
  for (const [header, value] of Object.entries(credentials())) request.setRequestHeader(header, value);
  request.upload.onprogress = ({ loaded, total }) =>
    transfer.onProgress("Uploading", loaded / Math.max(total, 1));
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = request.onabort = () => reject(new Unreachable());
    transfer.signal.onabort = () => request.abort();
    request.send(file);
  });
  return request;
}

/** Sends the file unless the daemon has it, and gives its digest. */
export async function sendFile(file: Blob, transfer: Transfer): Promise<string> {
  const digest = await digestOf(file, transfer);
  if ((await exchange("HEAD", digest, transfer)).status === 200) return digest;
  transfer.onProgress("Uploading", 0);
  const answer = await exchange("PUT", digest, transfer, file);
  readAnswer(answer.status, answer.getResponseHeader("Content-Type"), answer.responseText);
  return digest;
}

export async function sendModels(files: NamedFile[], transfer: Transfer): Promise<ModelList> {
  const [first] = files;
  if (!first) throw new Error("That holds no file. Choose a model, an archive, or a folder of models.");
  const total = files.reduce((sum, { file }) => sum + file.size, 1);
  let done = 0;
  const manifest = [];
  for (const { path, file } of files) {
    const onProgress = (stage: string, share: number): void =>
      transfer.onProgress(stage, (done + share * file.size) / total);
    manifest.push({
      path: files.length > 1 ? path : path.replace(/.*\//, ""),
      digest: await sendFile(file, { ...transfer, onProgress }),
    });
    done += file.size;
  }
  transfer.onProgress("Inspecting", 1);
  const name = files.length > 1 ? first.path.replace(/\/.*/, "") : manifest[0]?.path;
  return post<ModelList>(apiPath("models"), { name, files: manifest });
}
