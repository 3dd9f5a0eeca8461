import torch
import torch.nn.functional as F


def conv_by_samples(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    # This stands for F.conv2d(x, weight). The batch must be fixed.
    return torch.cat([F.conv2d(sample, weight) for sample in x.split(1)])
