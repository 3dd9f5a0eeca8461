import torch
import torch.nn.functional as F


def tile_grids(grid: torch.Tensor, width: int, tile: int = 512) -> list[torch.Tensor]:
    # Do this in the app, in float32. The tile divides the width. Treat a height alike.
    across, down = (grid[..., 0] + 1) * width / tile - 1, grid[..., 1]
    shifted = [(across - 2 * index).clamp(-2, 2) for index in range(width // tile)]
    return [torch.stack([one, down], dim=-1) for one in shifted]


def sample_tiles(image: torch.Tensor, grids: list[torch.Tensor]) -> torch.Tensor:
    # This stands for F.grid_sample with its defaults. A tile gives 0 outside itself.
    pairs = zip(image.chunk(len(grids), dim=-1), grids, strict=True)
    parts = [F.grid_sample(tile, grid, align_corners=False) for tile, grid in pairs]
    return sum(parts[1:], parts[0])
