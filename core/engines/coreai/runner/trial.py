"""Writes the doctor's test model."""

from pathlib import Path
from typing import Annotated

import numpy as np
from coreai.authoring import AIProgram, Module, TensorType, Value, graph, sub

VECTOR = TensorType((256,), np.float16)
RESULT = TensorType((256,), np.float16, name="y")


def main(b: Annotated[Value, VECTOR], a: Annotated[Value, VECTOR]) -> Annotated[Value, RESULT]:
    return sub(b, a)


def write_trial_model(path: str) -> None:
    module = Module.create()
    with module:
        graph(main)
    AIProgram(module).save_asset(Path(path))
