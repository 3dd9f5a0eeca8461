import coremltools as ct
import numpy as np
from torch import nn


def state_types(network: nn.Module, names: list[str]) -> list[ct.StateType]:
    # Give ct.convert the result as its states, and convert for iOS 18 or later.
    # Register each of these buffers at the largest size that it needs.
    states = []
    for name in names:
        tensor = ct.TensorType(shape=network.get_buffer(name).shape, dtype=np.float16)
        states.append(ct.StateType(tensor, name=name))
    return states
