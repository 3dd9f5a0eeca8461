import torch


def total(x: torch.Tensor) -> torch.Tensor:
    # This stands for x.sum(), where x may be a scalar. The result has the shape [1].
    return x.reshape(-1).sum(0, keepdim=True)
