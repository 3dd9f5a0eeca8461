import torch


def divide(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    # y is not negative. Where it is 0, x must be under 6.5, or the result overflows.
    return x / y.clamp(min=1e-4)
