"""Divides by the largest magnitude before the squares of an RMS or L2 norm, so that they cannot overflow."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import is_half, like, made_by, scalar_of


def rewrite(edit: Edit) -> None:
    edit.replace(_norm, "rsqrt", "sqrt")


def _norm(op: Operation, new: Rebuild) -> Var | None:
    total, guard = _without_guard(op.x)
    reduction = made_by(total, "reduce_mean", "reduce_sum", "reduce_sum_square")
    if reduction is None or not is_half(op.x):
        return None
    is_fused = reduction.op_type == "reduce_sum_square"
    values = reduction.x if is_fused else _base_of_square(reduction.x)
    if values is None or _is_scaled(values):
        return None
    x = new[values]
    axes = list(range(x.rank)) if reduction.axes is None else reduction.axes.val.tolist()
    # Values of up to 1 are left as they are, so a row of zeros divides by nothing new.
    largest = mb.maximum(x=mb.reduce_max(x=mb.abs(x=x), axes=axes, keep_dims=True), y=like(1, x))
    scaled = mb.real_div(x=x, y=largest)
    (total,) = new.copy(reduction, x=scaled if is_fused else mb.mul(x=scaled, y=scaled))
    if not reduction.keep_dims.val:
        largest = mb.squeeze(x=largest, axes=axes)
    if guard is not None:
        total = mb.add(x=total, y=mb.real_div(x=mb.real_div(x=new[guard], y=largest), y=largest))
    if op.op_type == "sqrt":
        return mb.mul(x=mb.sqrt(x=total), y=largest)
    return mb.real_div(x=mb.rsqrt(x=total, epsilon=new[op.epsilon]), y=largest)


def _without_guard(var: Var) -> tuple[Var, Var | None]:
    if add := made_by(var, "add"):
        for total, guard in ((add.x, add.y), (add.y, add.x)):
            if scalar_of(guard) is not None:
                return total, guard
    return var, None


def _base_of_square(var: Var) -> Var | None:
    op = made_by(var, "mul", "pow", "square")
    if op is None:
        return None
    is_square = op.op_type == "square" or (op.x is op.y if op.op_type == "mul" else scalar_of(op.y) == 2)
    return op.x if is_square else None


def _is_scaled(values: Var) -> bool:
    quotient = made_by(values, "real_div")
    return quotient is not None and made_by(quotient.y, "maximum", "reduce_max") is not None
