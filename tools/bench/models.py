"""Where the benchmark's models are. They are made once, in a process that takes its libraries away again."""

import hashlib
import shutil
import sys
from pathlib import Path

from .commands import output_of
from .places import KEPT

MAKER = Path(__file__).with_name("make_models.py")


def made(name: str) -> Path:
    """The folder of `model.mlpackage`, of `model.onnx`, or of both."""
    folder = KEPT / "models" / hashlib.sha256(MAKER.read_bytes()).hexdigest()[:12] / name
    if not folder.exists():
        print(f"Making {name}", file=sys.stderr)
        partial = folder.with_name("partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        output_of([sys.executable, "-P", MAKER, name, partial])
        partial.rename(folder)
    return folder
