"""Writes small Core AI models. Run it with the Python of the coreai tool: coreai_models.py FOLDER."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from coreai import authoring as ops
from coreai._compiler.ir import ArrayAttr, DictAttr, StringAttr
from coreai.authoring import AIProgram, Module, TensorType, Value, graph

WIDTH = 256
ROWS = TensorType((32, WIDTH), np.float32)
RESULT = TensorType((32, WIDTH), np.float32, name="y")
ROW, NEXT_ROW, TOTAL = (TensorType((1, 4), np.float32, name=name) for name in (None, "y", "new_total"))
ANY_ROWS, ANY_RESULT = (TensorType((-1, 4), np.float32, name=name) for name in (None, "y"))


def dense(_: Module, folder: Path) -> None:
    weights = np.random.default_rng(0).normal(size=(2, WIDTH, WIDTH)).astype(np.float32) / 16
    np.save(folder / "dense.npy", weights)

    def main(x: Annotated[Value, ROWS]) -> Annotated[Value, RESULT]:
        return ops.tanh(ops.batch_matmul(ops.relu(ops.batch_matmul(x, weights[0])), weights[1]))

    graph(main)


def running_total(module: Module, _: Path) -> None:
    def main(
        x: Annotated[Value, ROW], total: Annotated[Value, ROW]
    ) -> tuple[Annotated[Value, NEXT_ROW], Annotated[Value, TOTAL]]:
        new_total = ops.add(x, total)
        return ops.sin(new_total), new_total

    graph(main)
    # This is how coreai-torch marks an argument as a state.
    function: Any = AIProgram(module)._get_graph("main")
    x, total = function.arg_attrs
    notes = {one.name: one.attr for one in total} | {
        "MutableBuffers.buffer_mutation": StringAttr.get("new_total")
    }
    function.arg_attrs = ArrayAttr.get([x, DictAttr.get(notes)])


def two_functions(_: Module, __: Path) -> None:
    def encode(x: Annotated[Value, ANY_ROWS]) -> Annotated[Value, ANY_RESULT]:
        return ops.sin(x)

    def decode(x: Annotated[Value, ROW]) -> Annotated[Value, NEXT_ROW]:
        return ops.tanh(x)

    graph(encode)
    graph(decode)


MODELS: list[Callable[[Module, Path], None]] = [dense, running_total, two_functions]

if __name__ == "__main__":
    for make in MODELS:
        written = Module.create()
        with written:
            make(written, Path(sys.argv[1]))
        AIProgram(written).save_asset(Path(sys.argv[1], f"{make.__name__}.aimodel"))
