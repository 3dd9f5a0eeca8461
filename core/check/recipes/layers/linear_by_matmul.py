import torch


def linear(x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    # This stands for F.linear, where the weight or the bias is computed at run time.
    return x @ weight.transpose(-1, -2) + bias
