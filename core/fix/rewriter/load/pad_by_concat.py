"""Pads by slices and a `concat`, on the axes and by the amounts that `pad` does not take."""

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var
from coremltools.converters.mil.mil.types.symbolic import is_symbolic

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import has_fixed_shape, like, sliced
from ..weights import Unsuitable


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_pad, "pad")


def _pad(op: Operation, new: Rebuild) -> Var:
    if op.pad.val is None or min(op.pad.val) < 0:
        raise Unsuitable("The amounts of padding are negative, or computed at run time.")
    x, mode = new[op.x], op.mode.val
    amounts = np.reshape([0] * (2 * x.rank - len(op.pad.val)) + list(op.pad.val), (-1, 2))
    for axis, (before, after) in enumerate(amounts.tolist()):
        size = x.shape[axis]
        is_narrow = is_symbolic(size) or max(before, after) < size
        if before + after == 0 or (axis >= x.rank - 2 and is_narrow):
            continue
        if is_symbolic(size) or (mode == "constant" and not has_fixed_shape(x)):
            raise Unsuitable("The padded tensor has a flexible shape. Give --shape.")
        if mode == "reflect" and not is_narrow:
            raise Unsuitable("A reflection that is wider than its axis has no defined result.")
        sides = [_side(op, x, axis, count, is_end) for count, is_end in ((before, False), (after, True))]
        x = mb.concat(values=[*sides[0], x, *sides[1]], axis=axis)
        amounts[axis] = 0
    if not amounts.any():
        return x
    return new.copy(op, x=x, pad=amounts[-2:].ravel().astype(np.int32))[0]


def _side(op: Operation, x: Var, axis: int, count: int, is_end: bool) -> list[Var]:
    if count == 0:
        return []
    size = x.shape[axis]
    if op.mode.val == "constant":
        shape = [count if index == axis else other for index, other in enumerate(x.shape)]
        return [mb.const(val=like(np.full(shape, op.constant_val.val), x))]
    if op.mode.val == "replicate":
        return [sliced(x, {axis: (size - 1, size) if is_end else (0, 1)})] * count
    inside = sliced(x, {axis: (size - 1 - count, size - 1) if is_end else (1, count + 1)})
    return [mb.reverse(x=inside, axes=[axis])]
