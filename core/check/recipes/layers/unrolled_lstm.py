import torch
import torch.nn.functional as F
from torch import nn


def unrolled_lstm(lstm: nn.LSTM, x: torch.Tensor) -> torch.Tensor:
    # The LSTM has one layer, one way. x and the result are [batch, channels, 1, steps].
    bias = lstm.bias_ih_l0 + lstm.bias_hh_l0
    steps = F.conv2d(x, lstm.weight_ih_l0[..., None, None], bias).split(1, dim=3)
    outputs, cell = [], None
    for gates in steps:
        if outputs:
            gates = gates + F.conv2d(outputs[-1], lstm.weight_hh_l0[..., None, None])
        enter, forget, new, leave = gates.chunk(4, dim=1)
        added = enter.sigmoid() * new.tanh()
        cell = added if cell is None else forget.sigmoid() * cell + added
        outputs.append(leave.sigmoid() * cell.tanh())
    return torch.cat(outputs, dim=3)
