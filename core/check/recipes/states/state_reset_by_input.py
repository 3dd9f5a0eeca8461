import torch


def reset_state(state: torch.Tensor, keep: torch.Tensor) -> None:
    # keep is a float16 input of [1]. The app passes 0 to clear the state, and else 1.
    # The state's values must be finite.
    state[:] = state * keep
