"""A lowered ML Program beside the same network as ONNX."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..daemon import BRIEF, Daemon, new_daemon
from ..figures import Figure, at_most, compare, sides_of, take_turns
from ..models import made
from ..places import PUBLIC_MODELS
from .fidelity import reported_ms

BESIDE = "native ONNX"
SILERO_INPUTS = {"shapes": {"input": [1, 576], "state": [2, 1, 128]}, "inputs": {"sr": {"constant": 16000}}}
TOKEN_IDS = {"inputs": {"x": {"range": [1, 30000]}}}


def compare_twins(
    daemon: Daemon, name: str, lowered: tuple[Path, dict[str, Any]], native: tuple[Path, dict[str, Any]]
) -> Figure:
    what, target = f"Predict time of a lowered {name}", at_most(1.1)
    if not (lowered[0].exists() and native[0].exists()):
        return Figure(what, BESIDE, target, [], "The public models are absent")
    ours, theirs = (
        partial(reported_ms, daemon, daemon.add_model(path), options) for path, options in (lowered, native)
    )
    sides = compare(ours, theirs, 9)
    return Figure(what, BESIDE, target, sides.ratios(), sides.medians("ms"))


def predict_time() -> Iterator[Figure]:
    with new_daemon() as daemon:
        yield compare_twins(
            daemon,
            "Silero VAD",
            (PUBLIC_MODELS / "silero-v6/silero-vad-unified-v6.0.0.mlpackage", {}),
            (PUBLIC_MODELS / "silero-onnx/silero_vad_16k_op15.onnx", SILERO_INPUTS),
        )
        yield compare_twins(
            daemon,
            "Basic Pitch",
            (PUBLIC_MODELS / "basic-pitch/nmp.mlpackage", {}),
            (PUBLIC_MODELS / "basic-pitch-onnx/nmp.onnx", {}),
        )
        for name, folder, options in (
            ("ResNet-18", made("resnet"), {}),
            ("MiniLM", made("minilm"), TOKEN_IDS),
            ("MobileNetV3", made("mobilenet"), {}),
            ("DenseNet-121", made("densenet"), {}),
            ("U-Net", made("unet"), {}),
        ):
            yield compare_twins(
                daemon, name, (folder / "model.mlpackage", options), (folder / "model.onnx", options)
            )


def peak_memory() -> Iterator[Figure]:
    with new_daemon() as daemon:
        ours, theirs = (
            partial(daemon.measure, daemon.add_model(made("heavy") / name), BRIEF)
            for name in ("model.mlpackage", "model.onnx")
        )
        rounds = take_turns(ours, theirs)
    sides = sides_of(rounds, lambda found: max(one["peak_memory_bytes"] for one in found["launches"]) / 1e6)
    what = "Peak memory of any launch, lowered, with 200 MB of weights"
    yield Figure(what, BESIDE, at_most(1.3), sides.ratios(), sides.medians("MB"))
