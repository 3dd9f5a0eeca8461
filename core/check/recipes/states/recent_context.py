import torch


def recent(cache: torch.Tensor, most: int = 16384) -> torch.Tensor:
    # Do this in the app to the keys and the values, which are [..., tokens, width].
    # The model then ignores older tokens, so check what that does to its answers.
    return cache[..., -most:, :]
