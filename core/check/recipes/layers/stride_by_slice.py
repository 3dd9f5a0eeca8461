import torch
import torch.nn.functional as F
from torch import nn


def strided_conv(conv: nn.Conv2d, x: torch.Tensor) -> torch.Tensor:
    # This computes every place and keeps a few, so it does more work than the stride.
    y = F.conv2d(x, conv.weight, conv.bias, 1, conv.padding, conv.dilation, conv.groups)
    return y[..., :: conv.stride[0], :: conv.stride[1]]
