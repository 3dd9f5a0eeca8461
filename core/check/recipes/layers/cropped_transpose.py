import torch
import torch.nn.functional as F
from torch import nn


def transposed_conv(conv: nn.ConvTranspose1d, x: torch.Tensor) -> torch.Tensor:
    # This computes the whole result, and then cuts off what the padding would have.
    settings = {"stride": conv.stride, "groups": conv.groups, "dilation": conv.dilation}
    y = F.conv_transpose1d(x, conv.weight, **settings)
    (padding,), (extra,) = conv.padding, conv.output_padding
    y = F.pad(y, (0, extra))[..., padding : -padding or None]
    return y if conv.bias is None else y + conv.bias[:, None]
