import coremltools as ct
import numpy as np


def scalar_input(name: str) -> ct.TensorType:
    # Trace with a tensor of the shape [1], which broadcasts as a scalar does.
    return ct.TensorType(name, (1,), np.float32)
