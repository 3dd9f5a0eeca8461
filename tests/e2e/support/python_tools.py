"""The real Python environments, which `aneprof tools install` makes once for all the tests."""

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


def with_tool(name):
    """The variables with which a daemon finds it."""
    require("resolver")
    install_once(name)
    return {"ANEPROF_TOOLS_DIR": str(TOOLS)}


def with_coremltools():
    return with_tool("coremltools")


@cache
def install_once(name):
    run_cli("tools", "install", name, ANEPROF_TOOLS_DIR=str(TOOLS), **WITH_UV)


def with_altered_file(name, folder, file, code):
    """Like that, but the code is appended to one of the files that the worker runs, before each launch."""
    with_tool(name)
    real, environment = TOOLS / name, folder / name
    (environment / "bin").mkdir(parents=True)
    (environment / "installed.txt").write_text((real / "installed.txt").read_text())
    (folder / "code.py").write_text(code)
    python = environment / "bin/python"
    python.write_text(
        f'#!/bin/sh\ncat {quote(str(folder / "code.py"))} >>"$3/{file}"\n'
        f'exec {quote(str(real / "bin/python"))} "$@"\n'
    )
    python.chmod(0o755)
    return {"ANEPROF_TOOLS_DIR": str(folder)}


def with_altered_rewriter(folder, module, code):
    return with_altered_file("coremltools", folder, f"rewriter/{module}.py", code)
