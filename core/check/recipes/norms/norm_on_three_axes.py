import torch
from torch import nn


def norm_of_rows(norm: nn.BatchNorm1d | nn.PReLU, x: torch.Tensor) -> torch.Tensor:
    # x is [batch, channels], and Core ML defines these ops for 3 axes or more.
    return norm(x.unsqueeze(-1)).squeeze(-1)
