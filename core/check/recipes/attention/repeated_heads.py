import torch


def repeat_heads(x: torch.Tensor, times: int) -> torch.Tensor:
    # Apply it to the keys and the values, to give them as many heads as the queries.
    return torch.stack([x] * times, dim=2).flatten(1, 2)
