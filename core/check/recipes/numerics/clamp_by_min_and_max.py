import torch


def clamp(x: torch.Tensor, low: float, high: float) -> torch.Tensor:
    # Unlike torch.clamp, this takes bounds that are equal in float16.
    return torch.minimum(torch.maximum(x, torch.tensor(low)), torch.tensor(high))
