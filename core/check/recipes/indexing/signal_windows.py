import torch
from torch import nn


def cut_signal(conv: nn.Conv1d, signal: torch.Tensor) -> list[torch.Tensor]:
    # Do this in the app, run the model on each window, and join the results end to end.
    # The conv has no padding of its own, so pad the signal first.
    stride, reach = conv.stride[0], (conv.kernel_size[0] - 1) * conv.dilation[0] + 1
    steps = (16000 - reach) // stride + 1
    width = (steps - 1) * stride + reach
    starts = range(0, signal.shape[-1] - reach + 1, steps * stride)
    return [signal[..., start : start + width] for start in starts]
