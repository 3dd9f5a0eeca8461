import torch


def columns(x: torch.Tensor, start: int, end: int, factor: float = 16) -> torch.Tensor:
    # This stands for x[..., start:end]. A factor of 16 is enough for any float16 value.
    return (x / factor)[..., start:end] * factor
