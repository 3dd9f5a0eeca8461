import coremltools as ct
import numpy as np
import torch


def fixed_inputs(examples: dict[str, torch.Tensor]) -> list[ct.TensorType]:
    # Trace with these examples, and give ct.convert the result as its inputs.
    # Convert once for each size that the app needs, and pad shorter inputs to it.
    inputs = []
    for name, example in examples.items():
        dtype = np.float16 if example.is_floating_point() else np.int32
        inputs.append(ct.TensorType(name, tuple(example.shape), dtype))
    return inputs
