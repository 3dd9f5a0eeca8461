import torch
import torch.nn.functional as F
from torch import nn


def conv_in_pieces(conv: nn.Conv2d, x: torch.Tensor) -> torch.Tensor:
    # The conv has no dilation, and its padding is given as numbers.
    (rows, columns), (above, beside) = conv.kernel_size, conv.padding
    x = F.pad(x, (beside, beside, above, above))
    parts = []
    for top in range(0, rows, 29):
        for left in range(0, columns, 13):
            bottom, right = min(top + 29, rows), min(left + 13, columns)
            window = x[..., top : bottom - rows or None, left : right - columns or None]
            weight = conv.weight[..., top:bottom, left:right]
            bias = None if parts else conv.bias
            parts.append(F.conv2d(window, weight, bias, conv.stride, groups=conv.groups))
    return sum(parts[1:], parts[0])
