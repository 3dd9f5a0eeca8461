import torch


def remainder(x: torch.Tensor, y: torch.Tensor | float) -> torch.Tensor:
    # This stands for x % y. It scales last, since the ANE may drop a factor after floor.
    turns = x / y
    return (turns - torch.floor(turns)) * y
