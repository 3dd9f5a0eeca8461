import torch


def write_state(state: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    # The state is a buffer. Return this result from the model, and not the value.
    state[:] = value.to(state.dtype).expand_as(state)
    return state.clone()
