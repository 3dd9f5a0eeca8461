import torch
from torch import nn


def position_inputs(position: int, table: nn.Embedding, length: int) -> dict:
    # Do this in the app, and give the model these float16 inputs and no position.
    # It adds place to the token, writes its cache at slot, and adds mask to the scores.
    places = torch.arange(length)
    return {
        "place": table.weight.detach()[position].view(1, 1, -1),
        "slot": (places == position).float().view(1, 1, length, 1),
        "mask": (places > position).float().view(1, 1, 1, length) * -1e4,
    }
