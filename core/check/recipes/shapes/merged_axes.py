import torch


def cut_windows(x: torch.Tensor, size: int) -> torch.Tensor:
    # This cuts [batch, height, width, channels] into windows, with 5 axes and not 6.
    # Neighbours that stay together, here the batch and the rows of windows, are merged.
    # The width must be fixed.
    _, _, width, channels = map(int, x.shape)
    x = x.reshape(-1, size, width // size, size, channels)
    return x.transpose(1, 2).reshape(-1, size, size, channels)
