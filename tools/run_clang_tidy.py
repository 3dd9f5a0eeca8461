"""Runs clang-tidy on each of the project's translation units that has changed since it last passed.

A file is checked with the flags of the first build that compiles it, so the macOS files get the cross
build's. A unit counts as unchanged while its flags, the checks and every header that it includes are.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Outside the checkout, like ccache's, so that a fresh clone gains from it.
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "aneprof-clang-tidy"
# The output, and the precompiled header, which is another compiler's.
OPTIONS_DROPPED_WITH_VALUE = {"-o", "-c", "-include", "-Xclang"}


@dataclass
class Source:
    path: Path
    flags: list[str]


def checking_flags(command: str, libraries: Path) -> list[str]:
    words = iter(shlex.split(command)[1:])
    flags = []
    for word in words:
        if word in OPTIONS_DROPPED_WITH_VALUE:
            next(words)
        elif not word.startswith(("-Xarch_", "-include")):
            flags.append(word)
    is_cross = any(flag.startswith("--target=") for flag in flags)
    # The native compiler looks there untold, so CMake leaves the folder out.
    return flags if is_cross else [*flags, "-idirafter", str(libraries / "include")]


def files_compiled_as(unit: Path) -> frozenset[Path]:
    """The project's own files in a translation unit. Generated ones do not count."""
    included = re.findall(r'#include "(.*)"', unit.read_text()) if unit.parent.name == "Unity" else [unit]
    return frozenset(path for path in map(Path, included) if not path.is_relative_to(ROOT / "build"))


def find_sources(builds: list[Path], libraries: Path) -> list[Source]:
    sources, covered = [], set[Path]()
    for build in builds:
        for entry in json.loads((build / "compile_commands.json").read_text()):
            files = files_compiled_as(Path(entry["file"]))
            flags = checking_flags(entry["command"], libraries)
            if files and covered.isdisjoint(files):
                sources.append(Source(Path(entry["file"]), flags))
            else:
                sources += [Source(path, flags) for path in files - covered]
            covered |= files
    return sources


def checks_for(path: Path) -> list[str]:
    files = (folder / ".clang-tidy" for folder in path.parents if folder.is_relative_to(ROOT))
    return [str(file) for file in files if file.exists()]


@cache
def content_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


class Checker:
    def __init__(self, llvm: Path) -> None:
        self.tidy = llvm / "bin/clang-tidy"
        self.compiler = llvm / "bin/clang++"
        self.version = subprocess.check_output([self.tidy, "--version"], text=True)

    def fingerprint(self, source: Source) -> str:
        rule = subprocess.check_output([self.compiler, *source.flags, "-M", source.path], text=True)
        inputs = [*shlex.split(rule.replace("\\\n", " "))[1:], *checks_for(source.path)]
        text = "\n".join([self.version, *source.flags, *map(content_digest, inputs)])
        return hashlib.sha256(text.replace(str(ROOT), "").encode()).hexdigest()

    def passes(self, source: Source) -> bool:
        record = PASSES / self.fingerprint(source)
        if record.exists():
            return True
        command: list[str | Path] = [self.tidy, "--quiet", source.path, "--", *source.flags]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode == 0:
            record.touch()
        else:
            print(done.stdout, flush=True)
        return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", type=Path, required=True, help="the prefix that holds clang-tidy")
    parser.add_argument("--libraries", type=Path, required=True, help="the prefix of the native libraries")
    parser.add_argument("builds", type=Path, nargs="+", help="folders with a compile_commands.json")
    arguments = parser.parse_args()

    PASSES.mkdir(parents=True, exist_ok=True)
    checker = Checker(arguments.llvm)
    sources = find_sources(arguments.builds, arguments.libraries)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(checker.passes, sources)).count(False)
    print(f"clang-tidy: {failures} of {len(sources)} units have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
