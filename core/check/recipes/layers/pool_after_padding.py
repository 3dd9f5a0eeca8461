import torch
import torch.nn.functional as F


def max_pool(x: torch.Tensor, size: int, stride: int, pads: tuple) -> torch.Tensor:
    # pads is (left, right) or (left, right, top, bottom). To stand for ceil_mode, add
    # to the right and the bottom what the last window lacks.
    pool = F.max_pool1d if len(pads) == 2 else F.max_pool2d
    return pool(F.pad(x, pads, value=-65504.0), size, stride)
