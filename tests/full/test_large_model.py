"""One protobuf message holds at most 2 GB."""

import struct

import numpy as np
from sample_models import mil_text
from sample_models.model_builders import run_on

SIDE, LAYERS = 8192, 9


def test_a_model_over_2_gb_runs(daemon, tmp_path):
    """Each layer rotates the vector by its own amount, so a weight read from a wrong offset would show."""
    folder, statements = tmp_path / "large.mlmodelc", []
    (folder / "weights").mkdir(parents=True)
    with (folder / "weights/weight.bin").open("wb") as weights:
        weights.write(struct.pack("<II56x", LAYERS, 2))
        for layer in range(LAYERS):
            matrix = mil_text.weight("fp32", [SIDE, SIDE], weights.tell())
            statements.append(
                f"tensor<fp32, [1, {SIDE}]> x{layer + 1} = linear(weight = {matrix}, x = x{layer})"
            )
            weights.write(struct.pack("<IIQQ40x", 0xDEADBEEF, 2, 4 * SIDE**2, weights.tell() + 64))
            np.roll(np.eye(SIDE, dtype=np.float32), layer + 1, 0).tofile(weights)
    mil_text.write(folder / "model.mil", f"tensor<fp32, [1, {SIDE}]> x0", statements, f"x{LAYERS}")

    assert daemon.add_model(folder)["weight_bytes"] > 2**31
    x = np.arange(SIDE, dtype=np.float32)[None]
    assert (
        run_on(daemon, folder, {"x0": x})[f"x{LAYERS}"].tolist()
        == np.roll(x, sum(range(LAYERS + 1))).tolist()
    )
