import torch


def choose(test: torch.Tensor, then: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    # This stands for "then if test else other". Both are computed, in one type.
    return torch.where(test, then, other.to(then.dtype))
