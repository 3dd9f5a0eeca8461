"""Rewriting a model."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .commands import BenchError, cost_of
from .daemon import new_daemon
from .figures import Figure, at_most, sides_of, take_turns
from .models import made
from .python_tools import python_of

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


def beside_loading_and_saving() -> Iterator[Figure]:
    """Both sides use the same coremltools. The peer runs none of its passes, which would slow it down."""
    model, python = made("flexible-minilm") / "model.mlpackage", python_of("coremltools")

    def ours() -> float:
        with new_daemon() as daemon, tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "fixed.mlpackage")
            seconds = cost_of(daemon.cli("fix", model, "-o", output, "--shape=ids=1,128")).seconds
            if not output.exists():
                raise BenchError("The fix wrote nothing.")
        return seconds

    def theirs() -> float:
        with tempfile.TemporaryDirectory() as folder:
            return cost_of([python, "-c", LOAD_AND_SAVE, model, Path(folder, "saved.mlpackage")]).seconds

    time = sides_of(take_turns(ours, theirs), lambda seconds: seconds)
    what, beside = "`aneprof fix` on MiniLM with a flexible length, time", "coremltools loading and saving it"
    yield Figure(what, beside, at_most(3), time.ratios(), time.medians("s"))
