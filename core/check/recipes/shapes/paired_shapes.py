import coremltools as ct
import numpy as np
import torch


def enumerated_inputs(samples: list[dict[str, torch.Tensor]]) -> list[ct.TensorType]:
    # Each sample has every input at one size, and the first is the default. Give at most
    # 128, and convert for iOS 18 or later, which pairs the shapes by their position.
    inputs = []
    for name, example in samples[0].items():
        shapes = [tuple(sample[name].shape) for sample in samples]
        shape = ct.EnumeratedShapes(shapes) if len(set(shapes)) > 1 else shapes[0]
        dtype = np.float16 if example.is_floating_point() else np.int32
        inputs.append(ct.TensorType(name, shape, dtype))
    return inputs
