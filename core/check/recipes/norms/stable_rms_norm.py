import torch


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    # Nothing over 1 is squared, and a row of zeros stays zero. Keep eps at 1e-8 or more.
    peak = x.abs().amax(-1, keepdim=True).clamp(min=eps**0.5)
    x, guard = x / peak, torch.full_like(peak, eps**0.5) / peak
    return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + guard * guard) * weight
