import torch
import torch.nn.functional as F


def float_linear(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    # This stands for F.linear on integers. Float16 is exact for sums up to 2048.
    return F.linear(x.float(), weight.float())
