import torch
from torch import nn


def normed_rows(norm: nn.LayerNorm, x: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
    # This stands for norm(x)[:, rows]. Other layers may go on using norm(x).
    return norm(x.index_select(1, rows))
