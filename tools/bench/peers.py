"""Installs the Python peers, each apart."""

import sys
from collections.abc import Callable
from pathlib import Path

from .commands import BenchError, output_of
from .places import KEPT

# coremltools is alone too, because beside PyTorch it would spend seconds importing that.
REQUIREMENTS = {"coremltools": "coremltools==9.*", "lnt": "llvm-lnt==0.4.*", "otava": "apache-otava==0.8.*"}


def programs_of(peer: str) -> Path:
    environment = KEPT / peer
    record = environment / ".installed-from"
    if not record.exists() or record.read_text() != REQUIREMENTS[peer]:
        print(f"Installing {REQUIREMENTS[peer]}", file=sys.stderr)
        output_of([sys.executable, "-m", "venv", "--clear", environment])
        output_of([environment / "bin/python", "-m", "pip", "install", REQUIREMENTS[peer]])
        record.write_text(REQUIREMENTS[peer])
    return environment / "bin"


def peer_or_baseline[T](
    peer: str, label: str, measure: Callable[[], T], baseline: T
) -> tuple[str, Callable[[], T]]:
    """The other side's label, and its figure. A baseline is what the peer gave on the manual's machine."""
    try:
        programs_of(peer)
    except BenchError as error:
        print(error, file=sys.stderr)
        return f"**a baseline from another run**, since {peer} did not install", lambda: baseline
    return label, measure
