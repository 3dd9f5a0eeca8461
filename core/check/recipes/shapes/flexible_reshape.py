import torch


def split_heads(x: torch.Tensor, heads: int, width: int) -> torch.Tensor:
    # x is [1, length, heads * width]. The -1 keeps its length out of the trace.
    return x.reshape(1, -1, heads, width).transpose(1, 2)
