import torch


def assign_row(x: torch.Tensor, row: int, value: torch.Tensor) -> None:
    # This stands for x[row] = value, where row is not negative.
    x[row : row + 1] = value.expand(1, *map(int, x.shape[1:]))
