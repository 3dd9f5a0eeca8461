import coremltools as ct
import numpy as np


def float32_outputs(names: list[str]) -> list[ct.TensorType]:
    # Give ct.convert the result as its outputs. The model still computes in float16.
    # Declare all arrays of the suppression stage as float32 too.
    return [ct.TensorType(name, dtype=np.float32) for name in names]
