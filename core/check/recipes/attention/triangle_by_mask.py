import numpy as np
import torch


def lower_triangle(x: torch.Tensor, rows: int, columns: int) -> torch.Tensor:
    # This stands for torch.tril(x), if x is finite. For triu, use np.triu of ones.
    return x * torch.from_numpy(np.tri(rows, columns, dtype=np.float32))
