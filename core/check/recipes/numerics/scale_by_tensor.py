import torch


def scale_rounded(x: torch.Tensor, factor: float) -> torch.Tensor:
    # This stands for x.round() * factor. The shape must be fixed.
    return x.round() * torch.full([int(size) for size in x.shape], factor)
