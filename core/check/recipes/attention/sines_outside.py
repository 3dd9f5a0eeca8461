import torch


def sines_and_cosines(positions: torch.Tensor, rates: torch.Tensor) -> tuple:
    # Do this in the app, and give the model the results as float16 inputs.
    # If the positions never change, keep the results in buffers instead.
    angles = positions[..., None].double() * rates.double()
    return angles.sin().float(), angles.cos().float()
