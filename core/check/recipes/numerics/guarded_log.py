import torch


def guarded_log(x: torch.Tensor) -> torch.Tensor:
    # Values under 1e-4 all give -9.2. If those matter, scale x up before it is float16.
    return torch.log(x.clamp(min=1e-4))
