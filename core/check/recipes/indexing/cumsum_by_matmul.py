import numpy as np
import torch


def cumsum(x: torch.Tensor, length: int) -> torch.Tensor:
    # This sums along the last axis, which has that length.
    return x @ torch.from_numpy(np.triu(np.ones((length, length), np.float32)))
