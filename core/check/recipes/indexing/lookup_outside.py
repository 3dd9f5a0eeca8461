import torch
from torch import nn


def look_up(table: nn.Embedding, ids: torch.Tensor) -> torch.Tensor:
    # Do this in the app, and give the model the rows as a float16 input in place of the
    # ids. A Hugging Face model takes them as inputs_embeds.
    return table.weight.detach()[ids]
