import torch


def backwards(x: torch.Tensor, step: int) -> torch.Tensor:
    # This stands for NumPy's x[..., ::-step].
    return x.flip(-1)[..., ::step]
