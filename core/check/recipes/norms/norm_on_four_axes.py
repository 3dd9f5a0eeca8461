import torch
from torch import nn


def norm_of_volume(norm: nn.Module, x: torch.Tensor) -> torch.Tensor:
    # The norm is a BatchNorm2d or an InstanceNorm2d, with the state_dict of the 3d one.
    # The shape must be fixed.
    shape = [int(size) for size in x.shape]
    return norm(x.flatten(2, 3)).reshape(shape)
