"""Cuts out the patches of a convolution whose stride is its kernel, and applies a 1x1 convolution to them."""

from math import prod

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import has_fixed_shape, sliced
from ..weights import Weight
from ..windows import padding_of


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_on_patches, "conv")


def _on_patches(op: Operation, new: Rebuild) -> list[Var] | None:
    kernel = op.weight.shape[2:]
    is_plain = (
        len(kernel) <= 2 and op.groups.val == 1 and max(op.dilations.val) == 1 and has_fixed_shape(op.x)
    )
    if not is_plain or tuple(op.strides.val) != kernel or any(map(any, padding_of(op, kernel))):
        return None
    ones = [1] * len(kernel)
    weight = Weight.of(op.weight).within_rows(lambda codes: codes.reshape(len(codes), -1, *ones))
    x, (batch, channels), counts = new[op.x], op.x.shape[:2], op.outputs[0].shape[2:]
    covered = tuple(count * size for count, size in zip(counts, kernel, strict=True))
    if covered != x.shape[2:]:
        x = sliced(x, {axis: (0, size) for axis, size in enumerate(covered, 2)})
    grid = [size for pair in zip(counts, kernel, strict=True) for size in pair]
    x = mb.reshape(x=x, shape=[batch * channels, *grid])
    x = mb.transpose(x=x, perm=[0, *range(2, x.rank, 2), *range(1, x.rank, 2)])
    x = mb.reshape(x=x, shape=[batch, channels * prod(kernel), *counts])
    return new.copy(op, x=x, weight=weight.make(new.version), strides=ones, pad_type="valid")
