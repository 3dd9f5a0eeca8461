import torch


def times_vector(matrix: torch.Tensor, vector: torch.Tensor) -> torch.Tensor:
    # This stands for matrix @ vector.
    return (matrix @ vector.unsqueeze(-1)).squeeze(-1)
