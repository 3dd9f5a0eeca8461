"""Reading a large graph."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from ..commands import Cost, cost_of
from ..daemon import new_daemon
from ..figures import Figure, at_least, at_most, sides_of, take_turns
from ..models import made
from ..peers import peer_or_baseline, programs_of

COREMLTOOLS_BASELINE = Cost(seconds=1.73, peak_mb=153)
LOAD_INTO_MIL = """
import sys
import coremltools
from coremltools.converters.mil.frontend.milproto.load import load
model = coremltools.models.MLModel(sys.argv[1], skip_model_load=True)
spec = model.get_spec()
load(spec, spec.specificationVersion, model.weights_dir)
"""


def whole_command(name: str, *arguments: Path | str) -> Cost:
    """On a daemon that has never seen the model. The memory is that of all three programs together."""
    # With the Python tools, the largest worker would be the one that looks for them as the daemon starts.
    with tempfile.TemporaryDirectory() as no_tools, new_daemon(f"--tools-dir={no_tools}") as daemon:
        client = cost_of(daemon.cli(name, *arguments))
        daemon_mb = daemon.resident_mb()
    return Cost(client.seconds, client.peak_mb + daemon_mb + daemon.peak_mb)


def coremltools_loading(model: Path) -> tuple[str, Callable[[], Cost]]:
    return peer_or_baseline(
        "coremltools",
        "coremltools loading it",
        lambda: cost_of([programs_of("coremltools") / "python", "-c", LOAD_INTO_MIL, model]),
        COREMLTOOLS_BASELINE,
    )


def beside_coremltools() -> Iterator[Figure]:
    model = made("3000-ops") / "model.mlpackage"
    beside, peer = coremltools_loading(model)
    rounds = take_turns(partial(whole_command, "fallback", model), peer)
    time = sides_of(rounds, lambda cost: cost.seconds)
    what = "`aneprof fallback` on a new 3,000-op model, speed"
    yield Figure(what, beside, at_least(10), time.speed_ups(), time.medians("s"))


def check_beside_coremltools() -> Iterator[Figure]:
    model = made("3000-ops") / "model.mlpackage"
    beside, peer = coremltools_loading(model)
    rounds = take_turns(partial(whole_command, "check", model, "--graph-only"), peer)
    time = sides_of(rounds, lambda cost: cost.seconds)
    what = "`aneprof check --graph-only` on a new 3,000-op model, speed"
    yield Figure(what, beside, at_least(10), time.speed_ups(), time.medians("s"))


def ten_times_the_ops() -> Iterator[Figure]:
    for name in ("inspect", "fallback", "diff"):
        models = ["model.mlpackage", *(["edited/model.mlpackage"] if name == "diff" else [])]
        large, small = (
            partial(whole_command, name, *(made(size) / model for model in models))
            for size in ("30000-ops", "3000-ops")
        )
        rounds = take_turns(large, small)
        time, memory = (
            sides_of(rounds, lambda cost: cost.seconds),
            sides_of(rounds, lambda cost: cost.peak_mb),
        )
        what, beside = f"`aneprof {name}` at 30,000 ops", "3,000 ops"
        yield Figure(f"{what}, time", beside, at_most(12), time.ratios(), time.medians("s"))
        yield Figure(f"{what}, memory", beside, at_most(12), memory.ratios(), memory.medians("MB"))
