import torch


def pad_axis(x: torch.Tensor, axis: int, size: int, reflect: bool) -> torch.Tensor:
    # This pads both ends of any axis, by reflection or by repeating the edge.
    if reflect:
        before = [x.narrow(axis, 1, size).flip(axis)]
        after = [x.flip(axis).narrow(axis, 1, size)]
    else:
        before = [x.narrow(axis, 0, 1)] * size
        after = [x.flip(axis).narrow(axis, 0, 1)] * size
    return torch.cat([*before, x, *after], dim=axis)
