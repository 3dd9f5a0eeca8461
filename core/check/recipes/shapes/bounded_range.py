import coremltools as ct
import numpy as np
import torch


def ranged(name: str, example: torch.Tensor, axis: int, most: int) -> ct.TensorType:
    # The example's size is the default, so choose the size that the app uses most.
    shape = list(example.shape)
    shape[axis] = ct.RangeDim(lower_bound=1, upper_bound=most, default=shape[axis])
    dtype = np.float16 if example.is_floating_point() else np.int32
    return ct.TensorType(name, shape, dtype)
