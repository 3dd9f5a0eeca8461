"""Makes an archive of the programs that needs nothing but the system's own libraries."""

import argparse
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from . import linux, macos

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ("aneprof", "aneprofd", "aneprof-worker")
# What the dashboard's bundle holds.
WEB_PACKAGES = ("preact", "uplot")


def copy_licences(by_package: dict[str, tuple[str, list[Path]]], folder: Path) -> None:
    for name in WEB_PACKAGES:
        by_package[name] = ("MIT", [ROOT / "clients/web/node_modules" / name / "LICENSE"])
    for name, (_, files) in by_package.items():
        (folder / name).mkdir(parents=True)
        for file in files:
            if file.is_dir():
                shutil.copytree(file, folder / name, dirs_exist_ok=True)
            else:
                shutil.copyfile(file, folder / name / file.name)
    lines = [f"{name}: {terms}\n" for name, (terms, _) in sorted(by_package.items())]
    (folder / "README").write_text("The libraries in this archive or in its programs.\n\n" + "".join(lines))


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("libraries", type=Path, help="the prefix of conda's or Homebrew's libraries")
    parser.add_argument("destination", type=Path, help="the folder for the archive")
    given = parser.parse_args()

    system = macos if sys.platform == "darwin" else linux
    version = subprocess.check_output([given.build / "bin/aneprof", "--version"], text=True).split()[0]
    loaded = [Path(line) for line in (given.build / "loaded-libraries.txt").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, "tree")
        subprocess.run(
            ["cmake", "--install", given.build, "--prefix", tree], check=True, stdout=subprocess.DEVNULL
        )
        (tree / "lib/aneprof").mkdir(parents=True)
        programs = [tree / "bin" / program for program in PROGRAMS]
        # One that is named without a folder is the system's.
        loaded = [library for library in loaded if library.is_absolute()]
        originals = system.bring_libraries(programs, loaded, given.libraries, tree / "lib/aneprof")
        copy_licences(system.licences_of(originals, given.libraries), tree / "share/doc/aneprof/licences")
        name = f"aneprof-{version}-{system.name_for([*programs, *originals])}-{platform.machine()}"
        archive = Path(scratch, f"{name}.tar.gz")
        with tarfile.open(archive, "w:gz", compresslevel=6) as file:
            file.add(tree, name, filter=without_owner)
        print(shutil.move(archive, given.destination / archive.name))


main()
