import torch


def pad_around(x: torch.Tensor, axis: int, size: int) -> torch.Tensor:
    # This stands for circular padding of both ends of one axis, which has a fixed size.
    before = x.narrow(axis, int(x.shape[axis]) - size, size)
    return torch.cat([before, x, x.narrow(axis, 0, size)], dim=axis)
