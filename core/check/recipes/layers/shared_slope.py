from torch import nn


def as_leaky_relu(prelu: nn.PReLU) -> nn.LeakyReLU:
    # Put the result in place of a PReLU that has one slope for all channels.
    return nn.LeakyReLU(prelu.weight.item())
