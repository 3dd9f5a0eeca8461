import torch


def attention(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    # Scaling first keeps the product small. Add any mask to the scores.
    scores = (q * int(q.shape[-1]) ** -0.5) @ k.transpose(-1, -2)
    return scores.softmax(-1) @ v
