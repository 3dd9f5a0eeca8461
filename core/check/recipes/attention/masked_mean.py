import torch


def masked_mean(x: torch.Tensor, keep: torch.Tensor) -> torch.Tensor:
    # x is [batch, length, width], and keep is a float16 mask of [batch, length].
    # Dividing first keeps the sum within float16.
    shares = keep / keep.sum(1, keepdim=True).clamp(min=1)
    return (x * shares[..., None]).sum(1)
