import torch


def pick(x: torch.Tensor, axis: int, index: torch.Tensor | int) -> torch.Tensor:
    # The index must be the same for every input, since the trace keeps its value.
    return x.narrow(axis, int(index), 1).squeeze(axis)
