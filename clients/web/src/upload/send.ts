import { apiPath, readAnswer, Unreachable } from "../api/client";
import { credentials } from "../api/session";
import type { ModelList } from "../api/types";
import { withQuery } from "../route";
import { type NamedFile, tarOf } from "./tar";

const ARCHIVE = /^[^/]*\.(zip|tar|tar\.\w+|tgz|tbz2|txz|tzst)$/i;

/** The daemon opens no archive within another, so each goes by itself. */
export function uploadsOf(files: NamedFile[]): NamedFile[][] {
  const archives = files.filter(({ path }) => ARCHIVE.test(path)).map((archive) => [archive]);
  const rest = files.filter(({ path }) => !ARCHIVE.test(path));
  return rest.length === 0 && archives.length > 0 ? archives : [rest, ...archives];
}

/** It is not fetch, which tells nothing of an upload's progress. */
export async function sendModels(
  files: NamedFile[],
  onProgress: (share: number) => void,
): Promise<ModelList> {
  const [first] = files;
  if (!first) throw new Error("That holds no file. Choose a model, an archive, or a folder of models.");
  const [name = ""] = first.path.split("/");
  const isOneFile = files.length === 1 && name === first.path;

  const request = new XMLHttpRequest();
  request.open("POST", withQuery(apiPath("models"), { filename: isOneFile ? name : `${name}.tar` }));
  for (const [header, value] of Object.entries(credentials())) request.setRequestHeader(header, value);
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / Math.max(total, 1));
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () => reject(new Unreachable());
    request.send(isOneFile ? first.file : tarOf(files));
  });
  return readAnswer(
    request.status,
    request.getResponseHeader("Content-Type"),
    request.responseText,
  ) as ModelList;
}
