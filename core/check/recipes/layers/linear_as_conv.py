import torch
import torch.nn.functional as F
from torch import nn


class LinearAsConv(nn.Module):
    # Put it in place of a linear layer with one row. The weight is [outputs, inputs],
    # so transpose that of a Hugging Face Conv1D.
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.detach()[..., None, None].contiguous())
        self.bias = None if bias is None else nn.Parameter(bias.detach())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = F.conv2d(x.reshape(1, -1, 1, 1), self.weight, self.bias)
        return y.reshape([1] * (x.dim() - 1) + [-1])
