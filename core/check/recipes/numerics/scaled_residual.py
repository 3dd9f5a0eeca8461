import torch


def scaled_stream(x: torch.Tensor, blocks: list, factor: float = 16) -> torch.Tensor:
    # This stands for x = x + block(x) with each block, and returns x / factor.
    # Each block begins with a norm, and the result goes into one, which undoes that.
    # If a block overflows by itself, divide its last weight and bias instead.
    x = x / factor
    for block in blocks:
        x = x + block(x) / factor
    return x
