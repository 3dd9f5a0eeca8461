// A package is a folder, and the API takes that as an archive. A Blob of files copies none of them, so a
// model of any size streams from disk. A manifest would need each file hashed in memory.

export interface NamedFile {
  path: string;
  file: Blob;
}

const BLOCK = 512;
const utf8 = new TextEncoder();

function header(type: "0" | "x", size: number): Uint8Array<ArrayBuffer> {
  const block = new Uint8Array(BLOCK);
  const put = (offset: number, text: string): void => block.set(utf8.encode(text), offset);
  const octal = (value: number, digits: number): string => value.toString(8).padStart(digits, "0");
  put(0, "file");
  put(100, octal(0o644, 7));
  put(124, octal(size, 12));
  put(148, " ".repeat(8));
  put(156, type);
  put(257, "ustar\x0000");
  const checksum = block.reduce((sum, byte) => sum + byte, 0);
  put(148, `${octal(checksum, 6)}\0`);
  return block;
}

/** A pax record starts with its own length, that number's digits included. */
function pathRecord(path: string): Blob {
  const rest = new Blob([` path=${path}\n`]);
  const length = rest.size + String(rest.size + String(rest.size).length).length;
  return new Blob([String(length), rest]);
}

function entry(type: "0" | "x", content: Blob): BlobPart[] {
  return [header(type, content.size), content, new Uint8Array((BLOCK - (content.size % BLOCK)) % BLOCK)];
}

export function tarOf(files: NamedFile[]): Blob {
  const entries = files.flatMap(({ path, file }) => [...entry("x", pathRecord(path)), ...entry("0", file)]);
  return new Blob([...entries, new Uint8Array(2 * BLOCK)]);
}
