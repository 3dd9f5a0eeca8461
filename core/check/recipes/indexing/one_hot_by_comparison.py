import torch


def one_hot(labels: torch.Tensor, classes: int) -> torch.Tensor:
    # Declare the labels as float16, which is exact up to 2048.
    ramp = torch.arange(classes, dtype=torch.float32)
    return (labels[..., None] == ramp).to(labels.dtype)
