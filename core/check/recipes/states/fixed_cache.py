import torch


def write_cache(cache: torch.Tensor, new: torch.Tensor, slot: torch.Tensor) -> None:
    # The cache is a buffer of [1, heads, length, width], declared as a ct.StateType.
    # slot is a float16 input of [1, 1, length, 1], with 1 at the new token's place.
    # Read the buffer again afterwards, and mask the places that are not yet filled.
    cache[:] = cache * (1 - slot) + new * slot
