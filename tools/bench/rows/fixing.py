"""Checking and rewriting a stock transformer."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import BenchError, cost_of, output_of
from ..daemon import new_daemon
from ..figures import Figure, at_most, compare, seconds_of, sides_of, take_turns
from ..models import made
from ..python_tools import python_of

LOAD_AND_SAVE = """
import sys
import coremltools
from coremltools.converters.mil.frontend.milproto.load import load
model = coremltools.models.MLModel(sys.argv[1], skip_model_load=True)
spec = model.get_spec()
program = load(spec, spec.specificationVersion, model.weights_dir)
coremltools.convert(
    program,
    minimum_deployment_target=coremltools.target(spec.specificationVersion),
    pass_pipeline=coremltools.PassPipeline.EMPTY,
    skip_model_load=True,
).save(sys.argv[2])
"""


BESIDE = "coremltools loading and saving it"


def loading_and_saving_s(model: Path) -> float:
    """It is the coremltools that a fix uses. It runs none of its passes, which would slow it down."""
    python = python_of("coremltools")
    with tempfile.TemporaryDirectory() as folder:
        return cost_of([python, "-c", LOAD_AND_SAVE, model, Path(folder, "saved.mlpackage")]).seconds


def whole_loop() -> Iterator[Figure]:
    model = made("flexible-minilm") / "model.mlpackage"
    python_of("coremltools")

    def ours() -> tuple[float, float]:
        with new_daemon() as daemon, tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "fixed.mlpackage")
            # The model's mask gives NaN, so the first check must fail, and the second must pass.
            first = seconds_of(partial(output_of, daemon.cli("check", model), statuses=[3]))
            fixing = seconds_of(
                partial(output_of, daemon.cli("fix", model, "-o", output, "--shape=ids=1,128"))
            )
            return first, first + fixing + seconds_of(partial(output_of, daemon.cli("check", output)))

    def theirs() -> tuple[float, float]:
        seconds = loading_and_saving_s(model)
        return seconds, seconds

    rounds = take_turns(ours, theirs)
    check, loop = sides_of(rounds, lambda both: both[0]), sides_of(rounds, lambda both: both[1])
    yield Figure(
        "`aneprof check` on a new MiniLM, with its simulated run",
        BESIDE,
        at_most(1),
        check.ratios(),
        check.medians("s"),
    )
    yield Figure(
        "`check`, `fix` and `check` again on that model", BESIDE, at_most(5), loop.ratios(), loop.medians("s")
    )


def beside_loading_and_saving() -> Iterator[Figure]:
    model = made("flexible-minilm") / "model.mlpackage"
    python_of("coremltools")

    def ours() -> float:
        with new_daemon() as daemon, tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "fixed.mlpackage")
            seconds = cost_of(daemon.cli("fix", model, "-o", output, "--shape=ids=1,128")).seconds
            if not output.exists():
                raise BenchError("The fix wrote nothing.")
        return seconds

    time = compare(ours, partial(loading_and_saving_s, model))
    what = "`aneprof fix` on MiniLM with a flexible length, time"
    yield Figure(what, BESIDE, at_most(3), time.ratios(), time.medians("s"))
