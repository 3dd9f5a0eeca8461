import torch
import torch.nn.functional as F


def norm_over(x: torch.Tensor, axes: list[int], eps: float = 1e-5) -> torch.Tensor:
    # The axes are not negative, and have fixed sizes.
    order = [axis for axis in range(x.dim()) if axis not in axes] + axes
    sizes = [int(x.shape[axis]) for axis in axes]
    y = F.layer_norm(x.permute(order), sizes, eps=eps)
    return y.permute([order.index(axis) for axis in range(x.dim())])
