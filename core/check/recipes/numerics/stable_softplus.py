import torch
import torch.nn.functional as F


def softplus(x: torch.Tensor) -> torch.Tensor:
    # Mish is x * torch.tanh(softplus(x)).
    return F.relu(x) + torch.log(1 + torch.exp(-x.abs()))
