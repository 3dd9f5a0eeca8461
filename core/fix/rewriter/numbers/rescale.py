"""Holds the values that are too large for float16 divided by a power of two, which loses no precision.

A value's exponent says by which power. An op that cannot work on scaled values is computed in float32.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, Operation, Var, types

from ..edit import Declined, Edit
from ..rebuild import Rebuild
from ..values import (
    LARGEST_HALF,
    LEAST_HALF,
    MOVING_OPS,
    arguments_of,
    each,
    inputs_of,
    is_constant_op,
    is_float,
    is_half,
    like,
    operations_of,
    scalar_of,
)

# On the Neural Engine, the result of a product overflows at half of float16's range.
LARGEST_UNSCALED = 32000
LARGEST_SCALED = 8192
# A mask, or a division by almost nothing, is no activation that scaling could save.
LARGEST_SCALABLE = 2.0**40
# The result of each of these grows in proportion when all of these parameters do.
PROPORTIONAL = {
    **dict.fromkeys(MOVING_OPS, ("x",)),
    **dict.fromkeys(
        "abs avg_pool cast cumsum gather leaky_relu max_pool pixel_shuffle reduce_l1_norm reduce_l2_norm "
        "reduce_max reduce_mean reduce_min reduce_sum relu upsample_bilinear "
        "upsample_nearest_neighbor".split(),
        ("x",),
    ),
    **dict.fromkeys(("add", "maximum", "minimum", "sub"), ("x", "y")),
    **dict.fromkeys(("conv", "conv_transpose", "linear"), ("x", "bias")),
    **dict.fromkeys(("concat", "stack"), ("values",)),
    "pad": ("x", "constant_val"),
    "select": ("a", "b"),
}
NORMS = ("instance_norm", "l2_norm", "layer_norm")


def rewrite(edit: Edit) -> None:
    scale_functions(edit, edit.task.extremes)


def scale_functions(edit: Edit, extremes: Mapping[str, Mapping[str, Sequence[float]]]) -> None:
    def rule_for(name: str, function: Function) -> "Scaler | None":
        scaler = Scaler(function, extremes.get(name, {}))
        if not scaler.exponents:
            return None
        edit.limit(
            f"The scaled values may be up to {LARGEST_UNSCALED / LARGEST_SCALED:.0f} times as large "
            "as they were "
            "on the samples. If real inputs may go further, give some with --input or --dataset."
        )
        return scaler

    edit.replace_by_function(rule_for)


class Scaler:
    def __init__(self, function: Function, extremes: Mapping[str, Sequence[float]]) -> None:
        self.peaks: dict[Var, float] = {}
        # These are the exponents at which results are computed.
        self.exponents: dict[Var, int] = {}
        for op in operations_of(function):
            if is_constant_op(op) or op.blocks or not is_float(op.outputs[0]):
                continue
            # An op that only moves values has no readings of its own.
            inherited = max((self.peaks.get(var, 0) for var in inputs_of(op)), default=0)
            is_inherited = op.name not in extremes or op.op_type in MOVING_OPS
            peak = inherited if is_inherited else max(map(abs, extremes[op.name]))
            self.peaks.update(dict.fromkeys(op.outputs, peak))
            if is_half(op.outputs[0]) and LARGEST_UNSCALED < peak < LARGEST_SCALABLE:
                self.exponents.update(dict.fromkeys(op.outputs, math.ceil(math.log2(peak / LARGEST_SCALED))))

    def __call__(self, op: Operation, new: Rebuild) -> list[Var] | None:
        wanted = self.exponents.get(op.outputs[0], 0)
        if wanted == 0 and not any(map(self._exponent_of, inputs_of(op))):
            return None
        results, exponent = self._compute(op, new, wanted)
        finished = []
        for old, result in zip(op.outputs, results, strict=True):
            if is_float(old):
                result = _times_two_to(result, exponent - self._exponent_of(old))
            finished.append(
                mb.cast(x=result, dtype="fp16") if is_half(old) and not is_half(result) else result
            )
        return finished

    def _exponent_of(self, var: Var) -> int:
        """A value that leaves its block, or goes into a loop or a state, must be held at its real size."""
        keeps_its_size = var.consuming_blocks or any(
            op.blocks or op.op_type == "coreml_update_state" for op in var.child_ops
        )
        return 0 if keeps_its_size else self.exponents.get(var, 0)

    def _at(self, old: Any, exponent: int, new: Rebuild) -> Any:
        if isinstance(old, list | tuple):
            return [self._at(var, exponent, new) for var in old]
        if old.val is not None and exponent != 0:
            return like(np.float64(old.val) * 2.0**-exponent, old)
        return _times_two_to(new[old], self._exponent_of(old) - exponent)

    def _compute(self, op: Operation, new: Rebuild, wanted: int) -> tuple[list[Var], int]:
        """Gives the op's results, and the exponent that they have."""
        given = arguments_of(op)

        def at(**exponents: int) -> list[Var]:
            return new.copy(op, **{name: self._at(given[name], one, new) for name, one in exponents.items()})

        scaled = {name for name, value in given.items() if any(map(self._exponent_of, each(value)))}
        own = self._exponent_of(given["x"]) if "x" in given else 0
        names = [name for name in PROPORTIONAL.get(op.op_type, ()) if name in given]
        operands = [var for name in names for var in each(given[name])]
        if names and scaled <= set(names) and all(map(is_float, [*operands, *op.outputs])):
            exponent = max(wanted, *map(self._exponent_of, operands))
            return at(**dict.fromkeys(names, exponent)), exponent
        if op.op_type in ("reduce_sum_square", "square") or (op.op_type == "pow" and scalar_of(op.y) == 2):
            exponent = max(own, math.ceil(wanted / 2))
            return at(x=exponent), 2 * exponent
        if op.op_type in ("matmul", "mul"):
            x, y = own, self._exponent_of(op.y)
            more = max(wanted - x - y, 0)
            for_y = more // 2 if op.x is op.y else more * (self.peaks.get(op.y, 0) > self.peaks.get(op.x, 0))
            return at(x=x + more - for_y, y=y + for_y), x + y + more
        if op.op_type == "real_div":
            y = self._exponent_of(op.y)
            x = max(own, y + wanted) if wanted else own
            return at(x=x, y=y), x - y
        if op.op_type in ("rsqrt", "sqrt") and wanted == 0:
            half = math.ceil(own / 2)
            return at(x=2 * half), half if op.op_type == "sqrt" else -half
        if op.op_type in NORMS and wanted == 0 and scaled == {"x"}:
            epsilon = like(max(float(op.epsilon.val) * 4.0**-own, LEAST_HALF), op.epsilon)
            return new.copy(op, x=new[op.x], epsilon=epsilon), 0
        if all(self.peaks.get(var, 0) < LARGEST_HALF for var in (*inputs_of(op), *op.outputs)):
            return at(**dict.fromkeys(scaled, 0)), 0
        return self._in_float32(op, new), 0

    def _in_float32(self, op: Operation, new: Rebuild) -> list[Var]:
        if any(isinstance(value, list | tuple) for value in arguments_of(op).values()):
            raise Declined(f"{op.name} overflows, and a {op.op_type} cannot be scaled.")
        halves = {name: var for name, var in arguments_of(op).items() if is_half(var)}
        wide = {
            name: _times_two_to(new.typed(var, types.fp32), self._exponent_of(var))
            for name, var in halves.items()
        }
        return new.copy(op, **wide)


def _times_two_to(x: Var, exponent: int) -> Var:
    # Float16 holds no larger factor, and no smaller one at full precision.
    while exponent != 0:
        step = max(-14, min(exponent, 15))
        x, exponent = mb.mul(x=x, y=like(2.0**step, x)), exponent - step
    return x
