import numpy as np
import torch


def upsample(x: torch.Tensor, height: int, width: int, factor: int) -> torch.Tensor:
    # This stands for a bilinear F.interpolate. The height and the width are those of x.
    def weights(size: int) -> torch.Tensor:
        places = (np.arange(size * factor) + 0.5) / factor - 0.5
        distances = np.abs(places.clip(0, size - 1) - np.arange(size)[:, None])
        return torch.from_numpy(np.maximum(1 - distances, 0).astype(np.float32))

    return weights(height).T @ x @ weights(width)
