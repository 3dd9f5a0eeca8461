import torch


def select_rows(x: torch.Tensor, places: torch.Tensor, rows: int) -> torch.Tensor:
    # This stands for x[places.long()]. Keep the places in float16, whole and up to 2048.
    ramp = torch.arange(rows, dtype=torch.float32)
    return (places[..., None] == ramp).to(x.dtype) @ x
