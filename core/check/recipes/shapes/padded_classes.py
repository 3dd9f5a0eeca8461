import torch
import torch.nn.functional as F


def pad_classes(scores: torch.Tensor) -> torch.Tensor:
    # The scores are [boxes, classes], and not negative. Pad the labels to match.
    return F.pad(scores, (0, -int(scores.shape[-1]) % 80))
