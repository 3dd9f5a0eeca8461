"""Computes small integers in float16, and gathers by uint16 indices, since the Neural Engine has no int32."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import coremltools as ct
import numpy as np
from coremltools.converters.mil.mil import Function, Operation, Var, types
from coremltools.converters.mil.mil.types.symbolic import is_symbolic

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import (
    COMPARISONS,
    MOVING_OPS,
    each,
    has_fixed_shape,
    inputs_of,
    is_numeric,
    made_by,
    operations_of,
    scalar_of,
)

Range = tuple[float, float]

LARGEST_EXACT = 2048
LARGEST_INDEX = 65535
# These are the parameters that carry the integers, for each op that computes the same in float16.
OPERANDS = {
    **dict.fromkeys((*MOVING_OPS, "cast", "cumsum", "reduce_max", "reduce_min", "reduce_sum"), ("x",)),
    **dict.fromkeys((*COMPARISONS, "add", "maximum", "minimum", "mul", "sub"), ("x", "y")),
    **dict.fromkeys(("concat", "stack"), ("values",)),
    "select": ("a", "b"),
}
ARITHMETIC = {"add": np.add, "maximum": max, "minimum": min, "mul": np.multiply, "sub": np.subtract}


def rewrite(edit: Edit) -> None:
    if edit.may_use(ct.target.iOS17) and any(
        _gathers_at_run_time(op)
        for function in edit.package.functions.values()
        for op in operations_of(function)
    ):
        edit.require(ct.target.iOS17, "A gather by uint16 indices")
    edit.replace_by_function(lambda name, function: Narrower(edit, function, edit.task.hints.get(name, {})))


class Narrower:
    def __init__(self, edit: Edit, function: Function, hints: Mapping[str, Mapping[str, Any]]) -> None:
        self.edit = edit
        self.ranges: dict[Var, Range] = {}
        # These are the inputs whose ranges each value's own rests on.
        self.sources: dict[Var, frozenset[Var]] = {}
        for name, var in function.inputs.items():
            if _is_integer(var) and name in hints and (known := _range_of_input(var, hints[name])):
                self.ranges[var], self.sources[var] = known, frozenset([var])
        ops = list(operations_of(function))
        for op in ops:
            if _is_integer(op.outputs[0]) and (known := self._range_of(op)):
                sources = frozenset().union(*(self.sources.get(var, ()) for var in inputs_of(op)))
                self.ranges |= dict.fromkeys(op.outputs, known)
                self.sources |= dict.fromkeys(op.outputs, sources)
        # An op moves only if all that use its result do, or the value would be cast there and back.
        self.in_half: set[Operation] = set()
        for op in reversed(ops):
            if self._is_small(op) and all(
                self._is_taken_in_half(var) for var in op.outputs if _is_integer(var)
            ):
                self.in_half.add(op)

    def __call__(self, op: Operation, new: Rebuild) -> list[Var] | None:
        if self._can_gather_by_uint16(op):
            return new.copy(
                op, indices=new.typed(self._relying_on(self._unguarded(op.indices)), types.uint16)
            )
        if op not in self.in_half:
            return None
        halves = {
            name: [new.typed(self._relying_on(var), types.fp16) for var in each(op.inputs[name])]
            for name in OPERANDS[op.op_type]
        }
        if op.op_type == "cast" and op.dtype.val not in ("bool", "fp32"):
            return halves["x"]
        return new.copy(op, **{name: one if name == "values" else one[0] for name, one in halves.items()})

    def _relying_on(self, var: Var) -> Var:
        for source in sorted(self.sources.get(var, ()), key=lambda one: one.name):
            low, high = self.ranges[source]
            self.edit.limit(f"The values of {source.name} must be from {low:.0f} to {high:.0f}.")
        return var

    def _known(self, var: Var) -> Range | None:
        if var.val is not None and np.size(var.val) > 0:
            return float(np.min(var.val)), float(np.max(var.val))
        return (0, 1) if var.dtype == types.bool else self.ranges.get(var)

    def _unguarded(self, var: Var) -> Var:
        """Looks past the converter's casts, and its wrapping of negative indices where there are none."""
        while True:
            select, cast = made_by(var, "select"), made_by(var, "cast")
            test = made_by(select.cond, "greater_equal") if select else None
            if select and test and test.x is select.a and scalar_of(test.y) == 0:
                if (self._known(select.a) or (-1,))[0] < 0:
                    return var
                var = select.a
            elif cast and _is_integer(cast.x):
                var = cast.x
            else:
                return var

    def _range_of(self, op: Operation) -> Range | None:
        if op.op_type == "select" and (source := self._unguarded(op.outputs[0])) is not op.outputs[0]:
            return self._known(source)
        if op.op_type in ("reduce_argmax", "reduce_argmin"):
            size = op.x.shape[op.axis.val]
            return None if is_symbolic(size) else (0, size - 1)
        known = [self._known(var) for var in _operands_of(op)]
        ranges = [one for one in known if one]
        if not ranges or len(ranges) < len(known):
            return None
        ends = [end for one in ranges for end in one]
        if op.op_type in ARITHMETIC:
            ends = [float(ARITHMETIC[op.op_type](x, y)) for x, y in product(*ranges)]  # type: ignore[operator]
        if op.op_type in ("cumsum", "reduce_sum"):
            if not has_fixed_shape(op.x):
                return None
            is_running = op.op_type == "cumsum"
            terms = (
                op.x.shape[op.axis.val] if is_running else np.prod(op.x.shape) / np.prod(op.outputs[0].shape)
            )
            ends = [0, *(end * terms for end in ends)]
        return min(ends), max(ends)

    def _is_small(self, op: Operation) -> bool:
        integers = [var for var in (*_operands_of(op), *op.outputs) if _is_integer(var)]
        is_already_so = op.op_type == "cast" and op.x.op is None and not _is_integer(op.outputs[0])
        if (
            op.op_type not in OPERANDS
            or is_already_so
            or not any(var.dtype == types.int32 for var in integers)
        ):
            return False
        ranges = [self._known(var) for var in integers]
        return all(one is not None and max(map(abs, one)) <= LARGEST_EXACT for one in ranges)

    def _is_taken_in_half(self, var: Var) -> bool:
        def takes_it(op: Operation) -> bool:
            if op in self.in_half:
                return inputs_of(op).count(var) == _operands_of(op).count(var)
            return self._can_gather_by_uint16(op)

        return not var.consuming_blocks and all(map(takes_it, var.child_ops))

    def _can_gather_by_uint16(self, op: Operation) -> bool:
        if self.edit.version < ct.target.iOS17 or not _gathers_at_run_time(op):
            return False
        known = self._known(self._unguarded(op.indices))
        return known is not None and known[0] >= 0 and known[1] <= LARGEST_INDEX


def _is_integer(var: Var) -> bool:
    return is_numeric(var) and bool(types.is_int(var.dtype))


def _operands_of(op: Operation) -> list[Var]:
    return [var for name in OPERANDS.get(op.op_type, ()) for var in each(op.inputs[name])]


def _gathers_at_run_time(op: Operation) -> bool:
    is_gather = op.op_type in ("gather", "gather_along_axis")
    return is_gather and op.indices.val is None and op.indices.dtype != types.uint16 and not _is_integer(op.x)


def _range_of_input(var: Var, hint: Mapping[str, Any]) -> Range | None:
    """A position is taken to lie among the places that it is compared with, or just past them."""
    if hint["role"] == "mask":
        return 0, 1
    if hint["role"] == "indices":
        return (0, hint["high"]) if hint["high"] > 0 else None
    ends, waiting = [], [var]
    while waiting:
        for op in waiting.pop().child_ops:
            if op.op_type in MOVING_OPS:
                waiting += op.outputs
            elif op.op_type in COMPARISONS:
                ends += [np.max(one.val) + 1 for one in (op.x, op.y) if one.val is not None and one.rank > 0]
    return (0, float(max(ends))) if ends else None
