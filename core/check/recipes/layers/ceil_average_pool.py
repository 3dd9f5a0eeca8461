import torch
import torch.nn.functional as F


def avg_pool(x: torch.Tensor, size: int, stride: int, padding: int) -> torch.Tensor:
    # This stands for F.avg_pool2d with ceil_mode. The shape must be fixed.
    # The zeros that are padded here count in the average, and the overhang does not.
    padded = F.pad(x, [padding] * 4) if padding else x
    y = F.avg_pool2d(padded, size, stride, ceil_mode=True, count_include_pad=False)
    # PyTorch drops a last window that starts in the padding.
    rows, columns = ((int(side) + padding - 1) // stride + 1 for side in x.shape[-2:])
    return y[..., :rows, :columns]
