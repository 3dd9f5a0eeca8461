import torch


def nonempty(parts: list[torch.Tensor]) -> list[torch.Tensor]:
    # The trace decides which parts are empty, so their shapes must be fixed.
    return [part for part in parts if int(part.numel()) > 0]
