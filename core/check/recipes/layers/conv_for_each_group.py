import torch
import torch.nn.functional as F
from torch import nn


def conv_by_groups(conv: nn.Conv1d, x: torch.Tensor) -> torch.Tensor:
    weights = conv.weight.chunk(conv.groups)
    parts = [
        F.conv1d(part, weight, None, conv.stride, conv.padding, conv.dilation)
        for part, weight in zip(x.chunk(conv.groups, dim=1), weights, strict=True)
    ]
    y = torch.cat(parts, dim=1)
    return y if conv.bias is None else y + conv.bias[:, None]
