import torch


def variance(x: torch.Tensor) -> torch.Tensor:
    # This stands for the mean of the squares minus the square of the mean.
    centred = x - x.mean(-1, keepdim=True)
    return (centred * centred).mean(-1)
