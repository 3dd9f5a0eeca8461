import torch


def additive_mask(keep: torch.Tensor) -> torch.Tensor:
    # Declare keep as a float16 input of [batch, keys], with 1 for a token and 0 for
    # padding. Add the result to the scores, in place of the mask that the model makes.
    return (1 - keep[:, None, None, :]) * -1e4
