"""Whether the iree engine reports what IREE's own benchmark does."""

import json
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..commands import output_of
from ..daemon import BRIEF, Daemon, new_daemon
from ..figures import Figure, compare, within_percent
from ..places import PUBLIC_MODELS

TOOLS = Path(sys.executable).parent
SECONDS = 0.25
WARMUP_S = 0.1
# With local-task, a few stalls of milliseconds can double one launch's mean. So on each side, a round is the
# median of several launches' means.
LAUNCHES = 5
PRODUCT = """func.func @main(%a: tensor<256x256xf32>, %b: tensor<256x256xf32>) -> tensor<256x256xf32> {
  %y = stablehlo.dot %a, %b : (tensor<256x256xf32>, tensor<256x256xf32>) -> tensor<256x256xf32>
  return %y : tensor<256x256xf32>
}
"""


def compile_by_hand(mlir: bytes, folder: Path) -> None:
    (folder / "model.mlir").write_bytes(mlir)
    target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
    target.append("--iree-llvmcpu-target-cpu=host")
    output_of([TOOLS / "iree-compile", "model.mlir", *target, "-o", "model.vmfb"], folder)


def by_hand_ms(folder: Path, driver: str, inputs: list[str]) -> float:
    module = ["--module=model.vmfb", f"--device={driver}", "--function=main"]
    module += [f"--input={one}" for one in inputs]
    timing = [f"--benchmark_min_warmup_time={WARMUP_S}", f"--benchmark_min_time={SECONDS}s"]
    timing += ["--benchmark_time_unit=ms", "--benchmark_format=json"]
    reports = (
        output_of([TOOLS / "iree-benchmark-module", *module, *timing], folder) for _ in range(LAUNCHES)
    )
    return statistics.median(float(json.loads(report)["benchmarks"][0]["real_time"]) for report in reports)


def reported_ms(daemon: Daemon, model: str, driver: str) -> float:
    """The tool's own figure is a mean, so ours is too."""
    options: dict[str, Any] = {
        "launches": LAUNCHES,
        "budget_s": SECONDS,
        "warmup_s": WARMUP_S,
        "cooldown_s": 0,
    }
    options |= {"cold": False, "engine": "iree", "engine_options": {"driver": driver}}
    launches = daemon.measure(model, options | {"samples": True})["launches"]
    return statistics.median(statistics.fmean(one["predict_ms"]) for one in launches if one["kind"] == "warm")


def mlir_of(daemon: Daemon, path: Path) -> bytes:
    if path.suffix == ".mlir":
        return path.read_bytes()
    (file,) = daemon.measure(daemon.add_model(path), BRIEF | {"engine": "iree"})["tools"]["files"]
    return daemon.fetch("GET", f"/v1/blobs/{file['blob']}")


def beside_its_own_tool() -> Iterator[Figure]:
    with new_daemon(f"--tool-folders={TOOLS}") as daemon, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        product = folder / "product.mlir"
        product.write_text(PRODUCT)
        spotter = PUBLIC_MODELS / "kws-tflite/kws_ref_model.tflite"
        for title, path, driver, inputs in (
            ("a matrix product in MLIR", product, "local-sync", ["256x256xf32=0.5"] * 2),
            ("a matrix product in MLIR", product, "local-task", ["256x256xf32=0.5"] * 2),
            ("a keyword spotter from TFLite", spotter, "local-task", ["1x49x10x1xi8=1"]),
        ):
            compile_by_hand(mlir_of(daemon, path), folder)
            ours = partial(reported_ms, daemon, daemon.add_model(path), driver)
            sides = compare(ours, partial(by_hand_ms, folder, driver, inputs))
            what = f"Reported mean predict time with IREE's {driver}, {title}"
            beside = "`iree-benchmark-module` by hand"
            yield Figure(what, beside, within_percent(10), sides.ratios(), sides.medians("ms"))
