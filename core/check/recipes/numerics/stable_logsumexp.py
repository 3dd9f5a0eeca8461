import torch


def logsumexp(x: torch.Tensor, dim: int = -1) -> torch.Tensor:
    peak = x.amax(dim, keepdim=True)
    return (peak + (x - peak).exp().sum(dim, keepdim=True).log()).squeeze(dim)
