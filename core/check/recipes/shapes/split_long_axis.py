import torch
import torch.nn.functional as F
from torch import nn


def linear_in_pieces(layer: nn.Linear, x: torch.Tensor) -> list[torch.Tensor]:
    # Return each piece as an output, since a concat would make the long axis again.
    pieces = []
    for start in range(0, layer.out_features, 16384):
        rows = slice(start, start + 16384)
        bias = None if layer.bias is None else layer.bias[rows]
        pieces.append(F.linear(x, layer.weight[rows], bias))
    return pieces
