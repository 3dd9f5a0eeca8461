import torch


def scale_down(x: torch.Tensor, factor: float) -> torch.Tensor:
    # Float16 holds the root of a factor that is too small for it.
    return x * factor**0.5 * factor**0.5
