"""Writes softplus as relu(x) + log(1 + exp(-|x|)), since the Neural Engine's own gives 0 for large values."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import is_half, like


def rewrite(edit: Edit) -> None:
    edit.replace(_softplus, "softplus")


def _softplus(op: Operation, new: Rebuild) -> Var | None:
    if not is_half(op.x):
        return None
    x = new[op.x]
    small = mb.exp(x=mb.mul(x=mb.abs(x=x), y=like(-1, x)))
    return mb.add(x=mb.relu(x=x), y=mb.log(x=mb.add(x=small, y=like(1, x))))
