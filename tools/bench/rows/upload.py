"""Sending a large model, and sending it again."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import BenchError, output_of
from ..counting_relay import counting_relay
from ..daemon import new_daemon
from ..figures import ROUNDS, Figure, at_most, compare
from ..models import made
from ..places import PROGRAMS

MEMORY_POLL_S = 0.02


def upload_s(model: Path, growths_mb: list[float]) -> float:
    with new_daemon() as daemon:
        before = highest = daemon.resident_mb()
        start = time.perf_counter()
        with subprocess.Popen(daemon.cli("inspect", model), stdout=subprocess.DEVNULL) as client:
            while client.poll() is None:
                highest = max(highest, daemon.resident_mb())
                time.sleep(MEMORY_POLL_S)
        if client.returncode != 0:
            raise BenchError("The upload failed.")
        growths_mb.append(highest - before)
        return time.perf_counter() - start


def hash_copy_and_sync_s(file: Path) -> float:
    with tempfile.NamedTemporaryFile() as copy, file.open("rb") as content:
        start = time.perf_counter()
        hashlib.file_digest(content, "sha256")
        shutil.copyfile(file, copy.name)
        os.fsync(copy.fileno())
        return time.perf_counter() - start


def a_gibibyte() -> Iterator[Figure]:
    model = made("gibibyte") / "model.mlpackage"
    (weights,) = model.rglob("weight.bin")
    growths_mb: list[float] = []
    sides = compare(partial(upload_s, model, growths_mb), partial(hash_copy_and_sync_s, weights))
    beside = "hashing, copying and syncing it"
    yield Figure("Uploading a 1 GiB model, time", beside, at_most(1.3), sides.ratios(), sides.medians("s"))
    yield Figure("The daemon's growth meanwhile", "", at_most(32, " MB"), growths_mb, unit=" MB")


def with_another_graph() -> Iterator[Figure]:
    with new_daemon() as daemon, tempfile.TemporaryDirectory() as name:
        model = shutil.copytree(made("gibibyte") / "model.mlpackage", Path(name) / "model.mlpackage")
        (graph,) = model.rglob("model.mlmodel")
        original, sent = graph.read_bytes(), []
        for number in range(ROUNDS + 1):
            # A new name for each op, of the same length, leaves the protobuf whole.
            graph.write_bytes(original.replace(b"linear_", b"layer%d_" % number))
            sizes: list[int] = []
            with counting_relay(daemon.address, sizes) as url:
                output_of([PROGRAMS / "aneprof", "--url", url, "inspect", model])
            sent.append(sum(sizes))
    percents = [100 * again / sent[0] for again in sent[1:]]
    what = "Bytes sent for that model once only its graph has changed"
    yield Figure(what, "the first upload", at_most(1, "%"), percents, f"{sent[-1]:,} and {sent[0]:,}", "%")


def for_a_prediction() -> Iterator[Figure]:
    model = made("two-gigabytes") / "model.mlpackage"
    size = sum(file.stat().st_size for file in model.rglob("*") if file.is_file())
    sent = []
    for _ in range(ROUNDS):
        sizes: list[int] = []
        with new_daemon() as daemon, counting_relay(daemon.address, sizes) as url:
            output_of([PROGRAMS / "aneprof", "--url", url, "fallback", model])
        sent.append(sum(sizes))
    percents = [100 * one / size for one in sent]
    what = "Bytes sent for a prediction of a new 2 GB model"
    yield Figure(what, "its size", at_most(1, "%"), percents, f"{sent[-1]:,} and {size:,}", "%")
