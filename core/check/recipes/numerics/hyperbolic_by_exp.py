import torch


def hyperbolic(name: str, x: torch.Tensor) -> torch.Tensor:
    # The name is sinh, cosh or atanh. In float16, sinh and cosh need abs(x) under 11.
    if name == "atanh":
        return 0.5 * (torch.log(1 + x) - torch.log(1 - x))
    rising, falling = torch.exp(x), torch.exp(-x)
    return 0.5 * (rising - falling if name == "sinh" else rising + falling)
