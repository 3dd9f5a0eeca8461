"""Raises a guard under a divisor or a logarithm that float16 rounds to zero."""

from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import LEAST_HALF, MOVING_OPS, is_float, is_half, leads_to, like, scalar_of

# This is the least float16 that has full precision.
GUARD = 2.0**-14


def rewrite(edit: Edit) -> None:
    def replace(op: Operation, new: Rebuild) -> list[Var] | None:
        for name in ("alpha",) if op.op_type == "clip" else ("x", "y"):
            guard, value = op.inputs[name], scalar_of(op.inputs[name])
            # A maximum with zero is a ReLU, and no guard.
            was_lost = value == 0 and is_half(guard) and op.op_type == "add"
            is_tiny = value is not None and is_float(guard) and 0 < value <= LEAST_HALF
            if (was_lost or is_tiny) and _guards(op.outputs[0]):
                edit.limit(
                    f"A guarded value under {100 * GUARD:.1g} now gives a result that is 1% or more off."
                )
                return new.copy(op, **{name: like(guard.val * 0 + GUARD, guard)})
        return None

    edit.replace(replace, "add", "clip", "maximum")


def _guards(var: Var) -> bool:
    passed = {var}

    def passes(op: Operation) -> bool:
        is_passed_on = op.op_type in MOVING_OPS or op.op_type in ("cast", "sqrt")
        passed.update(op.outputs if is_passed_on else ())
        return is_passed_on

    def fails_on_zero(op: Operation) -> bool:
        divides = op.op_type == "real_div" and op.y in passed
        return is_half(op.outputs[0]) and (divides or op.op_type in ("inverse", "log", "rsqrt"))

    return leads_to(var, fails_on_zero, passes)
