"""Gets a cumulative sum by a `matmul` with a triangle of ones."""

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var
from coremltools.converters.mil.mil.types.symbolic import is_symbolic

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import is_float, like
from ..weights import Unsuitable

LONGEST = 2048


def rewrite(edit: Edit) -> None:
    def replace(op: Operation, new: Rebuild) -> Var | None:
        if not is_float(op.x):
            return None
        result = _by_matmul(op, new)
        edit.limit("A value that is infinite now spoils the whole cumulative sum, and not only its rest.")
        return result

    edit.replace(replace, "cumsum")


def _by_matmul(op: Operation, new: Rebuild) -> Var:
    x, axis = new[op.x], int(op.axis.val) % op.x.rank
    size = x.shape[axis]
    if is_symbolic(size) or size > LONGEST:
        raise Unsuitable(f"The summed axis is flexible, or longer than {LONGEST}.")
    triangle = np.triu(np.ones((size, size)), int(op.exclusive.val))
    triangle = like(triangle.T if op.reverse.val else triangle, x)
    if x.rank == 1:
        return mb.squeeze(x=mb.matmul(x=mb.expand_dims(x=x, axes=[0]), y=triangle), axes=[0])
    if axis == x.rank - 1:
        return mb.matmul(x=x, y=triangle)
    swap = list(range(x.rank))
    swap[axis], swap[-1] = swap[-1], swap[axis]
    return mb.transpose(x=mb.matmul(x=mb.transpose(x=x, perm=swap), y=triangle), perm=swap)
