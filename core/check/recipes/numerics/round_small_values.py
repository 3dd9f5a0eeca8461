import torch


def rounded(x: torch.Tensor) -> torch.Tensor:
    # From 1024 on, every float16 value is whole already.
    return torch.where(x.abs() < 1024, x.clamp(-1023.5, 1023.5).round(), x)
