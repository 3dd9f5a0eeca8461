"""Whether the coreai engine reports what a bare Python loop on the same runtime does."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ..commands import output_of
from ..daemon import Daemon, new_daemon
from ..figures import Figure, compare, within_percent
from ..places import ROOT
from ..python_tools import python_of

SECONDS = 0.25
WARMUP_S = 0.1
ROUNDS = 31
BARE_LOOP = f"""
import asyncio, statistics, sys, time
import numpy
from coreai.authoring import AIModelAsset
from coreai.runtime import NDArray

async def main():
    async with AIModelAsset.load(sys.argv[1]).executable() as model:
        function = model.load_function("main")
        shape = function.desc.input_descriptor("x").shape
        inputs = {{"x": NDArray(numpy.random.default_rng(0).random(shape, "float32"))}}
        for seconds in ({WARMUP_S}, {SECONDS}):
            times, end = [], time.perf_counter() + seconds
            while time.perf_counter() < end:
                start = time.perf_counter()
                await function(inputs)
                times.append(time.perf_counter() - start)
        print(statistics.median(times) * 1000)

asyncio.run(main())
"""


def reported_ms(daemon: Daemon, model: str) -> float:
    options = {"launches": 1, "budget_s": SECONDS, "warmup_s": WARMUP_S, "cooldown_s": 0, "cold": False}
    return float(daemon.measure(model, {"engine": "coreai", **options})["predict"]["median_ms"])


@contextmanager
def on_one_core() -> Iterator[None]:
    """The runtime hands each call between threads, whose cost depends on the cores that they get."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def beside_a_bare_loop() -> Iterator[Figure]:
    python = python_of("coreai")
    with on_one_core(), new_daemon() as daemon, tempfile.TemporaryDirectory() as folder:
        output_of([python, ROOT / "tools/coreai_models.py", folder])
        path = Path(folder, "dense.aimodel")
        ours = partial(reported_ms, daemon, daemon.add_model(path))
        sides = compare(ours, lambda: float(output_of([python, "-c", BARE_LOOP, path])), ROUNDS)
    yield Figure(
        "Reported predict time with Core AI",
        "a bare Python loop",
        within_percent(2),
        sides.ratios(),
        sides.medians("ms"),
    )
