"""Merges neighbouring axes, so that no tensor has more than five.

A tensor with too many axes is held in any shape that has its values in the same order.
"""

from collections.abc import Hashable, Sequence
from itertools import groupby
from math import prod

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var
from coremltools.converters.mil.mil.ops.defs.iOS15.elementwise_binary import elementwise_binary
from coremltools.converters.mil.mil.ops.defs.iOS15.elementwise_unary import elementwise_unary

from ..edit import Declined, Edit
from ..rebuild import Rebuild
from ..values import arguments_of, has_fixed_shape, inputs_of, is_numeric

MOST_AXES = 5
RESHAPES = ("expand_dims", "identity", "reshape", "squeeze")
ACTIVATIONS = ("cast", "clip", "gelu", "leaky_relu", "relu", "sigmoid", "silu")


def rewrite(edit: Edit) -> None:
    edit.replace(_with_fewer_axes)


def _with_fewer_axes(op: Operation, new: Rebuild) -> Var | None:
    tensors = [var for var in (*inputs_of(op), *op.outputs) if is_numeric(var)]
    if all(var.rank <= MOST_AXES for var in tensors):
        return None
    if not all(map(has_fixed_shape, tensors)):
        raise Declined(f"{op.name} has too many axes, and a flexible shape. Give --shape.")
    result, shape = _compute(op, new), op.outputs[0].shape
    return result if len(shape) > MOST_AXES else _reshaped(result, shape)


def _compute(op: Operation, new: Rebuild) -> Var:
    if op.op_type in RESHAPES:
        return new.held(op.x)
    if op.op_type == "transpose":
        return _transposed(new.held(op.x), op.x.shape, [axis % op.x.rank for axis in op.perm.val])
    if op.op_type in ACTIVATIONS or isinstance(op, elementwise_unary):
        return new.copy(op, x=new.held(op.x))[0]
    if op.op_type == "select" or isinstance(op, elementwise_binary):
        return _broadcast(op, new)
    if op.op_type == "tile":
        groups = _groups([None if count == 1 else axis for axis, count in enumerate(op.reps.val)])
        repeats = [int(op.reps.val[group[0]]) for group in groups]
        return new.copy(op, x=_viewed(op.x, groups, new), reps=repeats)[0]
    if op.op_type in ("concat", "softmax") or (op.op_type.startswith("reduce_") and "axes" in op.inputs):
        return _along_axes(op, new)
    raise Declined(f"{op.name} has too many axes, and they cannot be merged for a {op.op_type}.")


def _groups(keys: Sequence[Hashable]) -> list[list[int]]:
    """Neighbouring axes with the same key become one."""
    groups = [list(axes) for _, axes in groupby(range(len(keys)), keys.__getitem__)]
    if len(groups) > MOST_AXES:
        raise Declined("An op treats more than five axes differently, so they cannot be merged.")
    return groups


def _viewed(old: Var, groups: list[list[int]], new: Rebuild) -> Var:
    shape = (1,) * (groups[-1][-1] + 1 - old.rank) + old.shape
    merged = [prod(shape[axis] for axis in group) for group in groups]
    return _reshaped(new.held(old), merged) if old.val is None else mb.const(val=np.reshape(old.val, merged))


def _reshaped(x: Var, shape: Sequence[int]) -> Var:
    if not shape:
        return mb.squeeze(x=x)
    return x if x.shape == tuple(shape) else mb.reshape(x=x, shape=list(shape))


def _broadcast(op: Operation, new: Rebuild) -> Var:
    operands, shape = arguments_of(op), op.outputs[0].shape
    shapes = [(1,) * (len(shape) - var.rank) + var.shape for var in operands.values()]
    keys = [tuple(one[axis] == 1 for one in shapes) for axis in range(len(shape))]
    # An axis of size 1 can join either neighbour.
    for axis in range(1, len(shape)):
        if shape[axis] == 1:
            keys[axis] = keys[axis - 1]
    groups = _groups(keys)
    return new.copy(op, **{name: _viewed(var, groups, new) for name, var in operands.items()})[0]


def _along_axes(op: Operation, new: Rebuild) -> Var:
    rank = (op.values[0] if op.op_type == "concat" else op.x).rank
    axes = {int(axis) % rank for axis in np.ravel(op.inputs.get("axes", op.inputs.get("axis")).val)}
    groups = _groups([axis in axes for axis in range(rank)])
    places = [place for place, group in enumerate(groups) if group[0] in axes]
    if op.op_type == "concat":
        return new.copy(op, values=[_viewed(var, groups, new) for var in op.values], axis=places[0])[0]
    chosen = {"axis": places[0]} if op.op_type == "softmax" else {"axes": places, "keep_dims": True}
    return new.copy(op, x=_viewed(op.x, groups, new), **chosen)[0]


def _transposed(x: Var, shape: Sequence[int], order: list[int]) -> Var:
    axes = [axis for axis in range(len(shape)) if shape[axis] > 1]
    places = [axes.index(axis) for axis in order if axis in axes]
    # Axes that stay next to each other move as one run.
    runs = [[place for _, place in run] for _, run in groupby(enumerate(places), lambda at: at[1] - at[0])]
    current = sorted(runs)
    sizes = [prod(shape[axes[place]] for place in run) for run in current]
    # While there are too many runs, the next one is moved on its own to the end of those that are in place.
    done = 0
    while len(runs) - max(done - 1, 0) > MOST_AXES:
        place = current.index(runs[done])
        if place != done:
            parts = [prod(sizes[:done]), prod(sizes[done:place]), sizes[place], prod(sizes[place + 1 :])]
            x = mb.transpose(x=_reshaped(x, parts), perm=[0, 2, 1, 3])
            current.insert(done, current.pop(place))
            sizes.insert(done, sizes.pop(place))
        done += 1
    if current == runs:
        return x
    front = [prod(sizes[:done])] if done else []
    rest = [len(front) + current.index(run) - done for run in runs[done:]]
    return mb.transpose(x=_reshaped(x, front + sizes[done:]), perm=[0] * len(front) + rest)
