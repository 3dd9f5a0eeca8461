import torch
import torch.nn.functional as F
from torch import nn


class PaddedState(nn.Module):
    def __init__(self, rows: int, width: int) -> None:
        super().__init__()
        # Declare this buffer as the ct.StateType, in its padded shape.
        self.register_buffer("state", torch.zeros(rows, width + -width % 32))
        self.width = width

    def read(self) -> torch.Tensor:
        return self.state[:, : self.width]

    def write(self, value: torch.Tensor) -> None:
        self.state[:] = F.pad(value, (0, -self.width % 32))
