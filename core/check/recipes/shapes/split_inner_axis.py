import torch


def matmul_in_pieces(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    pairs = zip(a.split(16384, dim=-1), b.split(16384, dim=-2), strict=True)
    products = [left @ right for left, right in pairs]
    return sum(products[1:], products[0])
