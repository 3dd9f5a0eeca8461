import torch


def blend(old: torch.Tensor, new: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    # The mask is float16, with 1 where the new values go and 0 elsewhere.
    return old * (1 - mask) + new * mask
