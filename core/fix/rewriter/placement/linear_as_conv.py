"""Writes a `linear` with one row as a 1x1 `conv`, which Core ML is willing to move to the Neural Engine."""

from math import prod

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import has_fixed_shape, is_float
from ..weights import Weight


def rewrite(edit: Edit) -> None:
    edit.replace(_as_conv, "linear")


def _as_conv(op: Operation, new: Rebuild) -> Var | None:
    if not (is_float(op.x) and has_fixed_shape(op.x) and prod(op.x.shape[:-1]) == 1):
        return None
    weight = Weight.of(op.weight).with_unit_axes(2).make(new.version, op.weight.name, op.x.dtype)
    x = mb.reshape(x=new[op.x], shape=[1, op.x.shape[-1], 1, 1])
    result = mb.conv(x=x, weight=weight, bias=new.typed(op.bias, op.x.dtype))
    return mb.reshape(x=result, shape=list(op.outputs[0].shape))
