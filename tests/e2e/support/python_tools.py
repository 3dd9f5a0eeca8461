"""The real coremltools environment, which `aneprof tools install` makes once for all the tests."""

import os
import sys
from functools import cache
from pathlib import Path
from shlex import quote

from areas import require
from harness import ROOT, run_cli

TOOLS = ROOT / "build/tools"
WITH_UV = {
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "UV_CACHE_DIR": str(ROOT / "build/cache/uv"),
}


def with_coremltools():
    """The variables with which a daemon finds it."""
    require("resolver")
    install_once()
    return {"ANEPROF_TOOLS_DIR": str(TOOLS)}


@cache
def install_once():
    run_cli("tools", "install", "coremltools", ANEPROF_TOOLS_DIR=str(TOOLS), **WITH_UV)


def with_altered_rewriter(folder, module, code):
    """Like that, but the code is appended to one of the rewriter's files before each launch."""
    with_coremltools()
    real, environment = TOOLS / "coremltools", folder / "coremltools"
    (environment / "bin").mkdir(parents=True)
    (environment / "installed.txt").write_text((real / "installed.txt").read_text())
    (folder / "code.py").write_text(code)
    python = environment / "bin/python"
    python.write_text(
        f'#!/bin/sh\ncat {quote(str(folder / "code.py"))} >>"$3/rewriter/{module}.py"\n'
        f'exec {quote(str(real / "bin/python"))} "$@"\n'
    )
    python.chmod(0o755)
    return {"ANEPROF_TOOLS_DIR": str(folder)}
