"""Takes Homebrew's libraries along, and points everything at the copies."""

import re
import shutil
import subprocess
from pathlib import Path

SYSTEM_FOLDERS = ("/usr/lib/", "/System/")
HEADER_ONLY = ("boost", "cli11", "nlohmann-json", "toml11")


def name_for(binaries: list[Path]) -> str:
    """Names the oldest macOS that runs them all, since Homebrew builds its libraries for each macOS apart."""
    listing = subprocess.check_output(["otool", "-l", *binaries], text=True)
    versions: list[str] = re.findall(r"^ *minos ([\d.]+)$", listing, re.MULTILINE)
    return "macos" + max(versions, key=lambda version: [int(part) for part in version.split(".")])


def needs_of(binary: Path, prefix: Path) -> dict[str, Path]:
    """By the name that the binary has for each."""
    listing = subprocess.check_output(["otool", "-L", binary], text=True)
    needs = {}
    for name in re.findall(r"^\t(.*) \(compatibility", listing, re.MULTILINE):
        if name.startswith(SYSTEM_FOLDERS):
            continue
        places = [Path(name), binary.parent / Path(name).name, prefix / "lib" / Path(name).name]
        needs[name] = next(place for place in places if place.exists()).resolve()
    return needs


def bring_libraries(programs: list[Path], loaded: list[Path], prefix: Path, folder: Path) -> set[Path]:
    """Returns the files that were copied."""
    originals: set[Path] = set()
    waiting = [*programs, *(library.resolve() for library in loaded)]
    while waiting:
        binary = waiting.pop()
        if binary in originals:
            continue
        copy, place, changes = binary, "@loader_path/../lib/aneprof", []
        if binary not in programs:
            originals.add(binary)
            copy, place = Path(shutil.copyfile(binary, folder / binary.name)), "@loader_path"
            changes = ["-id", f"@rpath/{binary.name}"]
        for name, library in needs_of(binary, prefix).items():
            changes += ["-change", name, f"{place}/{library.name}"]
            waiting.append(library)
        subprocess.run(["install_name_tool", *changes, copy], check=True)
        # Apple silicon runs nothing whose signature was broken.
        subprocess.run(["codesign", "--force", "--sign", "-", copy], check=True)
    for library in loaded:
        if not (folder / library.name).exists():
            (folder / library.name).symlink_to(library.resolve().name)
    return originals


def licences_of(originals: set[Path], prefix: Path) -> dict[str, tuple[str, list[Path]]]:
    cellar = (prefix / "Cellar").resolve()
    kegs = {cellar.joinpath(*file.relative_to(cellar).parts[:2]) for file in originals}
    kegs |= {(prefix / "opt" / name).resolve() for name in HEADER_ONLY}
    patterns = ("LICEN[CS]E*", "COPY*", "NOTICE*")
    return {keg.parent.name: (keg.name, [file for one in patterns for file in keg.glob(one)]) for keg in kegs}
