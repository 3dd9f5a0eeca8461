import numpy as np
import torch
from torch import nn


def folded_norm(norm: nn.BatchNorm2d, x: torch.Tensor) -> torch.Tensor:
    # Load the norm in float32, with no .half(). Its variance may overflow float16,
    # while the scale that follows from it does not.
    weight, bias = norm.weight.detach().numpy(), norm.bias.detach().numpy()
    scale = weight / np.sqrt(norm.running_var.numpy() + norm.eps)
    shift = bias - norm.running_mean.numpy() * scale
    scale, shift = (torch.from_numpy(one[:, None, None]) for one in (scale, shift))
    return x * scale + shift
