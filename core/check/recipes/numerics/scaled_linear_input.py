import torch
import torch.nn.functional as F
from torch import nn


def scaled_linear(layer: nn.Linear, x: torch.Tensor, factor: float = 16) -> torch.Tensor:
    # A factor of 16 brings every float16 value down to 4094 or less.
    y = F.linear(x / factor, layer.weight) * factor
    return y if layer.bias is None else y + layer.bias
