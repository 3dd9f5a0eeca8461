import torch


def count_above(x: torch.Tensor, threshold: float) -> torch.Tensor:
    # Count in the type of x, with no .int() or .long(). That is exact up to 2048.
    return (x > threshold).to(x.dtype).sum(-1, keepdim=True)
