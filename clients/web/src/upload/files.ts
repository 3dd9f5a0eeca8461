export interface NamedFile {
  path: string;
  file: Blob;
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const more = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (more.length === 0) return entries;
    entries.push(...more);
  }
}

async function filesUnder(entry: FileSystemEntry): Promise<NamedFile[]> {
  if (entry.isDirectory) {
    const children = await entriesOf(entry as FileSystemDirectoryEntry);
    return (await Promise.all(children.map(filesUnder))).flat();
  }
  const file = await new Promise<File>((resolve, reject) =>
    (entry as FileSystemFileEntry).file(resolve, reject),
  );
  return [{ path: entry.fullPath.slice(1), file }];
}

export function chosenFiles(files: Iterable<File>): NamedFile[] {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
}

/** Call it while the drop is being handled: afterwards, the browser has emptied the transfer. */
export async function droppedFiles(transfer: DataTransfer): Promise<NamedFile[]> {
  const found = [...transfer.items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry ? filesUnder(entry) : chosenFiles(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}
