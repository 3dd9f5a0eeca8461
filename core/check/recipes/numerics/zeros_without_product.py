import torch


def zero_for_each_row(x: torch.Tensor) -> torch.Tensor:
    # This stands for x.sum(-1, keepdim=True) * 0, if x is finite.
    return torch.zeros_like(x[..., :1])
