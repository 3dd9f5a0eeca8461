"""Finds what macOS keeps of a model that it has specialized. The Python API has no call for this."""

import mmap
import re
import shutil
from pathlib import Path

# A comparison needs two models in the cache, and a few more save a repeated job its compilation.
MOST_KEPT = 8


def key_of(model: Path) -> str:
    return (model / "main.hash").read_bytes().hex()


def entries_of(key: str) -> list[Path]:
    """The cache has a folder for each build of the system, and in it one for each program."""
    cache = Path.home() / "Library/Caches/coreai-cache"
    return list(cache.glob(f"*/*/{''.join(f'[{digit}{digit.upper()}]' for digit in key)}"))


def clear(key: str) -> None:
    for entry in entries_of(key):
        shutil.rmtree(entry)


def note_use(key: str, records: Path) -> None:
    """Clears the entries of the models that we loaded longest ago, which would otherwise fill the disk."""
    records.mkdir(parents=True, exist_ok=True)
    (records / key).touch()
    for record in sorted(records.iterdir(), key=lambda one: one.stat().st_mtime_ns)[:-MOST_KEPT]:
        clear(record.name)
        record.unlink()


def count_ane_regions(folders: list[Path]) -> int | None:
    """Returns None unless the folders hold a compiled graph."""
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    # A compilation ahead of time gives each region a file, whereas the cache only names them in its graphs.
    if regions := {file.name for file in files if file.match("*ANE_region_*.mlir.bc")}:
        return len(regions)
    graphs = [file for file in files if file.suffix == ".mpsgraph" and file.stat().st_size]
    names: set[bytes] = set()
    for graph in graphs:
        with graph.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            names.update(re.findall(rb"_ANE_region_\d+", contents))
    return len(names) if graphs else None
