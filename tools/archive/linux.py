"""Takes conda-forge's libraries along. They already look for each other in their own folder."""

import json
import re
import shutil
import subprocess
from pathlib import Path

CERTIFICATES = "ssl/cacert.pem"
HEADER_ONLY = {"cli11", "libboost-headers", "nlohmann_json", "toml11"}


def name_for(binaries: list[Path]) -> str:
    """The build's system root fixes the least glibc, so the name need not tell it."""
    return "linux"


def needs_of(binary: Path, prefix: Path) -> dict[str, Path]:
    listing = subprocess.check_output(["ldd", binary], text=True)
    if "not found" in listing:
        raise SystemExit(f"{binary} lacks a library:\n{listing}")
    found = {name: Path(path).resolve() for name, path in re.findall(r"(\S+) => (.*) \(0x", listing)}
    return {name: path for name, path in found.items() if path.is_relative_to(prefix.resolve())}


def bring_libraries(programs: list[Path], loaded: list[Path], prefix: Path, folder: Path) -> set[Path]:
    """Returns the files that were copied."""
    originals = {file.name: file.resolve() for file in [*loaded, prefix / CERTIFICATES]}
    for binary in [*programs, *loaded]:
        originals |= needs_of(binary, prefix)
    copies: dict[Path, str] = {}
    for name, original in originals.items():
        if original in copies:
            (folder / name).symlink_to(copies[original])
        else:
            shutil.copy(original, folder / name)
            copies[original] = name
    for program in programs:
        subprocess.run(
            ["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/../lib/aneprof", program], check=True
        )
    return set(copies)


def licences_of(originals: set[Path], prefix: Path) -> dict[str, tuple[str, list[Path]]]:
    wanted = {str(file.relative_to(prefix.resolve())) for file in originals}
    licences = {}
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if package["name"] not in HEADER_ONLY and wanted.isdisjoint(package["files"]):
            continue
        unpacked = Path(package["extracted_package_dir"])
        if not unpacked.is_dir():
            raise SystemExit(
                f"The licence of {package['name']} left conda's cache. Remove {prefix}, and try again."
            )
        files = [*unpacked.glob("info/licenses")]
        files += [prefix / file for file in package["files"] if file.startswith("share/licenses/")]
        licences[package["name"]] = (f"{package['version']}, {package['license']}", files)
    return licences
