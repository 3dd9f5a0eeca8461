import torch


def take(x: torch.Tensor, axis: int, indices: list[int]) -> torch.Tensor:
    # Negative indices count from the end of the axis, which must have a fixed size.
    size = int(x.shape[axis])
    return x.index_select(axis, torch.tensor([range(size)[index] for index in indices]))
