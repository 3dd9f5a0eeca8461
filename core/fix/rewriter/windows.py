"""The padding of a convolution or a pool."""

from collections.abc import Sequence

from coremltools.converters.mil.mil import Operation
from coremltools.converters.mil.mil.types.symbolic import any_symbolic

from .weights import Unsuitable


def padding_of(op: Operation, reaches: Sequence[int]) -> list[tuple[int, int]]:
    """Gives the amounts before and after each spatial axis. A reach is a kernel's size with its dilation."""
    sizes, kind = op.x.shape[2:], op.pad_type.val
    if any_symbolic(sizes):
        raise Unsuitable("The layer's input has a flexible size. Give --shape.")
    if kind == "valid":
        return [(0, 0)] * len(sizes)
    if kind == "custom":
        return list(zip(op.pad.val[::2].tolist(), op.pad.val[1::2].tolist(), strict=True))
    totals = [
        max(reach - (size % stride or stride), 0)
        for size, reach, stride in zip(sizes, reaches, op.strides.val.tolist(), strict=True)
    ]
    pairs = [(total // 2, total - total // 2) for total in totals]
    return pairs if kind == "same" else [(after, before) for before, after in pairs]
