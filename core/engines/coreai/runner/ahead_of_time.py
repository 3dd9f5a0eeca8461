"""Compiles a model for a chip that this Mac need not have, with Xcode's coreai-build."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .system_cache import count_ane_regions

REFUSAL = re.compile(r'ane_validation_message"?\s*[(:=]\s*"([^"]+)"|(ANECCompile\w*\(\) (?:FAILED|failed))')
MISSING = (
    "That takes Xcode's coreai-build on a Mac. To get it, run: xcodebuild -downloadComponent MetalToolchain"
)


def xcrun(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["xcrun", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )


def compile_for_chip(path: str, platform: str, architecture: str) -> dict[str, Any]:
    if not shutil.which("xcrun") or xcrun("--find", "coreai-build").returncode != 0:
        raise RuntimeError(MISSING)
    with TemporaryDirectory() as folder:
        options = ["--platform", platform, "--architecture", architecture, "--output", folder]
        done = xcrun("coreai-build", "compile", path, "--preferred-compute", "neural-engine", *options)
        if done.returncode != 0:
            raise RuntimeError(
                f"coreai-build ended with status {done.returncode}: {done.stdout.strip()[-600:]}"
            )
        regions = count_ane_regions([Path(folder)])
    if regions is None:
        raise RuntimeError("coreai-build left no compiled graph in a form that aneprof knows.")
    refusals = Counter(match[1] or match[2] for match in REFUSAL.finditer(done.stdout))
    return {"ane_regions": regions, "refusals": refusals}
