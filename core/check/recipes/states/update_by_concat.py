import torch


def with_rows(x: torch.Tensor, rows: torch.Tensor, start: int, end: int) -> torch.Tensor:
    # This stands for x[..., start:end, :] = rows.
    parts = [x[..., :start, :], rows, x[..., end:, :]]
    return torch.cat([part for part in parts if part.numel() > 0], dim=-2)
