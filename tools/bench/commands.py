"""Whole commands, with their time and memory."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

type Command = Sequence[str | Path]


class BenchError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def output_of(command: Command, folder: Path | None = None, statuses: Sequence[int] = (0,)) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if done.returncode not in statuses:
        raise BenchError(f"{Path(command[0]).name} ended with {done.returncode}: {done.stderr[-2000:]}")
    return done.stdout


def noting_peak(command: Command, record: Path) -> Command:
    """A child of this process would start out with this process's peak, so GNU time stands between."""
    return [shutil.which("gtime") or "time", "--format=%M", f"--output={record}", *command]


def peak_mb_in(record: Path) -> float:
    return int(record.read_text()) * 1024 / 1e6


def cost_of(command: Command) -> Cost:
    with tempfile.NamedTemporaryFile() as record:
        start = time.perf_counter()
        output_of(noting_peak(command, Path(record.name)))
        return Cost(time.perf_counter() - start, peak_mb_in(Path(record.name)))
