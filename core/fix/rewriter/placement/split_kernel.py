"""Splits a large kernel into pieces that every Neural Engine takes, and adds up their results."""

from functools import reduce
from itertools import product
from operator import itemgetter

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import like, pieces_of, sliced
from ..weights import Unsuitable, Weight
from ..windows import padding_of

WIDEST = 13
TALLEST = 29
MOST_PIECES = 64


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_in_pieces, "conv")


def _in_pieces(op: Operation, new: Rebuild) -> Var | None:
    kernel, dilations, strides = op.weight.shape[2:], op.dilations.val.tolist(), op.strides.val.tolist()
    longest = [TALLEST] * (len(kernel) - 1) + [WIDEST]
    pieces = list(product(*map(pieces_of, kernel, longest)))
    if len(pieces) == 1:
        return None
    if len(pieces) > MOST_PIECES:
        raise Unsuitable(f"The kernel would need more than {MOST_PIECES} pieces.")
    weight, x = Weight.of(op.weight), new[op.x]
    padding = padding_of(op, [(size - 1) * gap + 1 for size, gap in zip(kernel, dilations, strict=True)])
    if np.any(padding):
        x = mb.pad(x=x, pad=np.ravel(padding).astype(np.int32), constant_val=like(0, x))
    results: list[Var] = []
    for piece in pieces:
        axes = zip(piece, dilations, strides, op.outputs[0].shape[2:], strict=True)
        reached = [
            (start * gap, (stop - 1) * gap + (count - 1) * step + 1)
            for (start, stop), gap, step, count in axes
        ]
        own = weight.within_rows(itemgetter((..., *(slice(*span) for span in piece))))
        results.append(
            mb.conv(
                x=sliced(x, dict(enumerate(reached, 2))),
                weight=own.make(new.version),
                bias=None if results or op.bias is None else new[op.bias],
                strides=strides,
                dilations=dilations,
                groups=op.groups.val,
            )
        )
    return reduce(lambda total, result: mb.add(x=total, y=result), results)
