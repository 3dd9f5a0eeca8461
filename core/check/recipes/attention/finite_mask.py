import numpy as np
import torch


def causal_mask(keep: torch.Tensor, length: int) -> torch.Tensor:
    # keep is [batch, length], with 0 for padding. Add the result to the scores.
    earlier = torch.from_numpy(np.tri(length, dtype=np.float32))
    return (1 - earlier * keep[:, None, None, :]) * -1e4
