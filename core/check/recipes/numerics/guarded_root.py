import torch


def guarded_sqrt(x: torch.Tensor) -> torch.Tensor:
    # Rounding can make a value slightly negative that should be 0 or more.
    return x.clamp(min=0).sqrt()
