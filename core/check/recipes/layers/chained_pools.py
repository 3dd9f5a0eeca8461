import torch
import torch.nn.functional as F


def wide_max_pool(x: torch.Tensor, size: int) -> torch.Tensor:
    # This stands for F.max_pool2d(x, size, 1, size // 2), with an odd size.
    while size > 1:
        step = min(size, 5)
        x = F.max_pool2d(x, step, stride=1, padding=step // 2)
        size -= step - 1
    return x
