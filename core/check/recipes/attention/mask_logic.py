import torch


def combine_masks(a: torch.Tensor, b: torch.Tensor) -> dict[str, torch.Tensor]:
    # The masks are float16, and hold only 0 and 1.
    return {"and": a * b, "or": torch.maximum(a, b), "xor": (a - b).abs(), "not": 1 - a}
