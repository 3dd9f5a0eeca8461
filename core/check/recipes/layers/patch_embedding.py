import torch
import torch.nn.functional as F
from torch import nn


def embed_patches(conv: nn.Conv2d, image: torch.Tensor) -> torch.Tensor:
    # The conv has a square kernel, a stride of the same size, and no padding.
    # The image must have a fixed shape.
    size = conv.kernel_size[0]
    batch, channels, height, width = map(int, image.shape)
    patches = image.reshape(batch * channels, height // size, size, width // size, size)
    patches = patches.permute(0, 2, 4, 1, 3)
    patches = patches.reshape(batch, -1, height // size, width // size)
    return F.conv2d(patches, conv.weight.reshape(conv.out_channels, -1, 1, 1), conv.bias)
