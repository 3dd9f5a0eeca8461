"""Installs the Python peers, each apart, and runs the peers that are servers."""

import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .commands import BenchError, Command, output_of
from .places import KEPT

# coremltools is alone too, because beside PyTorch it would spend seconds importing that.
REQUIREMENTS = {"coremltools": "coremltools==9.*", "lnt": "llvm-lnt==0.4.*", "otava": "apache-otava==0.8.*"}
START_TIMEOUT_S = 60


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


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(command: Command, port: int) -> Iterator[str]:
    """Yields the server's URL."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + START_TIMEOUT_S
            while not is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise BenchError(f"{Path(command[0]).name} did not start.")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()
