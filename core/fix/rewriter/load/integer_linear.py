"""Writes a `linear` on integers as a `matmul`, which Core ML can plan."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import is_float


def rewrite(edit: Edit) -> None:
    edit.replace(_as_matmul, "linear")


def _as_matmul(op: Operation, new: Rebuild) -> Var | None:
    if is_float(op.x):
        return None
    rows = new[op.x] if op.x.rank > 1 else mb.expand_dims(x=new[op.x], axes=[0])
    result = mb.add(x=mb.matmul(x=rows, y=new[op.weight], transpose_y=True), y=new[op.bias])
    return result if op.x.rank > 1 else mb.squeeze(x=result, axes=[0])
