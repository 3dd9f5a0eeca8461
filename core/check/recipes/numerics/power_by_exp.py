import numpy as np
import torch


def power_of_two(x: torch.Tensor) -> torch.Tensor:
    # This stands for 2 ** x.
    return torch.exp(x * float(np.log(2)))
