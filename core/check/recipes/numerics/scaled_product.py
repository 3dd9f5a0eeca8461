import torch


def scaled_matmul(a: torch.Tensor, b: torch.Tensor, factor: float = 4) -> torch.Tensor:
    # The result must fit float16. If it does not, undo the factor later, or in the app.
    return ((a / factor) @ b) * factor
