"""Fails unless a Mac with Apple silicon could install each Python requirement. Run by `./dev resolve`."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from bench.peers import REQUIREMENTS as PEERS

ROOT = Path(__file__).resolve().parents[1]
NEWEST_ONNXRUNTIME = ROOT / "environments/python/newest-onnxruntime.txt"
EXECUTORCH = ROOT / "environments/python/executorch.txt"
# Any other package must have a wheel, since a source package resolves whether or not it builds on a Mac.
SOURCE_ONLY_PEERS = {"lnt"}
# A wheel's tag has only the major version of the oldest macOS that aneprof supports.
OLDEST_MACOS = "14.0"
NEWER_MACOS = {"the tool coreai": "26.0"}


def lines_of(*files: str | Path) -> list[str]:
    return [line for file in files for line in (ROOT / file).read_text().splitlines()]


def environments() -> dict[str, list[str]]:
    """Each list is installed into one environment, so its requirements must also agree with each other."""
    client = tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())
    extras = [one for extra in client["project"]["optional-dependencies"].values() for one in extra]
    found = {
        "the tests": lines_of(
            *sorted(set(NEWEST_ONNXRUNTIME.parent.glob("*.txt")) - {NEWEST_ONNXRUNTIME, EXECUTORCH})
        ),
        "the newest ONNX Runtime": lines_of(NEWEST_ONNXRUNTIME),
        "ExecuTorch": lines_of(EXECUTORCH),
        "the Python client": client["build-system"]["requires"] + extras,
    }
    for file in sorted((ROOT / "core/tools/requirements").glob("*.txt")):
        found[f"the tool {file.stem}"] = lines_of(file)
    return found | {peer: [requirement] for peer, requirement in PEERS.items()}


def obstacle_to(
    requirements: list[str], *, needs_wheels: bool = True, macos: str = OLDEST_MACOS
) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "-"]
    command += ["--python-platform", "aarch64-apple-darwin", "--python-version", "3.12"]
    command += ["--only-binary", ":all:"] if needs_wheels else []
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(
        command, input="\n".join(requirements), env=environment, capture_output=True, text=True
    )
    return done.stderr if done.returncode != 0 else None


def main() -> int:
    status = 0
    for name, requirements in environments().items():
        obstacle = obstacle_to(
            requirements,
            needs_wheels=name not in SOURCE_ONLY_PEERS,
            macos=NEWER_MACOS.get(name, OLDEST_MACOS),
        )
        print(f"{name}: {'resolved' if obstacle is None else obstacle}", flush=True)
        if obstacle is not None:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
