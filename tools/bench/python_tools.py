"""Installs a tool where the benchmark's daemons find it."""

import os
import sys
from pathlib import Path

from .commands import output_of
from .places import KEPT, PROGRAMS


def python_of(tool: str) -> Path:
    os.environ["ANEPROF_TOOLS_DIR"] = str(KEPT / "tools")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output_of(["env", f"PATH={path}", PROGRAMS / "aneprof", "tools", "install", tool])
    return KEPT / "tools" / tool / "bin/python"
