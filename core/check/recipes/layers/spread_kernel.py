import numpy as np
import torch
import torch.nn.functional as F


def dilated_conv(x: torch.Tensor, weight: torch.Tensor, dilation: int) -> torch.Tensor:
    # This stands for F.conv2d(x, weight, dilation=dilation), with a computed weight.
    def spread(size: int) -> torch.Tensor:
        places = np.eye((size - 1) * dilation + 1, dtype=np.float32)[::dilation]
        return torch.from_numpy(places.copy())

    rows, columns = map(int, weight.shape[-2:])
    return F.conv2d(x, spread(rows).T @ weight @ spread(columns))
