import torch


def squeeze(x: torch.Tensor, axes: list[int]) -> torch.Tensor:
    # PyTorch ignores a longer axis, and Core ML does not. The sizes must be fixed.
    ones = [axis for axis in axes if int(x.shape[axis]) == 1]
    return x.squeeze(ones) if ones else x
