"""Subtracts the largest value before the exponentials of a log-sum-exp, and adds it back after."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import LARGEST_HALF, is_half, like, made_by


def rewrite(edit: Edit) -> None:
    edit.replace(_log_sum_exp, "log", "reduce_log_sum", "reduce_log_sum_exp")


def shifted_down(x: Var, axes: list[int]) -> tuple[Var, Var, Var]:
    """Gives the largest values, x less those, and the log of its summed exponentials. All keep their axes."""
    # A row that is wholly masked must not subtract infinity from itself.
    largest = mb.maximum(x=mb.reduce_max(x=x, axes=axes, keep_dims=True), y=like(-LARGEST_HALF, x))
    shifted = mb.sub(x=x, y=largest)
    return largest, shifted, mb.log(x=mb.reduce_sum(x=mb.exp(x=shifted), axes=axes, keep_dims=True))


def _log_sum_exp(op: Operation, new: Rebuild) -> Var | None:
    reduction = made_by(op.x, "reduce_sum") if op.op_type == "log" else op
    if reduction is None or not is_half(op.x):
        return None
    source = op if op.op_type == "reduce_log_sum_exp" else made_by(reduction.x, "exp")
    if source is None or _is_shifted(source.x):
        return None
    axes = list(range(source.x.rank)) if reduction.axes is None else reduction.axes.val.tolist()
    largest, _, logarithm = shifted_down(new[source.x], axes)
    result = mb.add(x=logarithm, y=largest)
    return result if reduction.keep_dims.val else mb.squeeze(x=result, axes=axes)


def _is_shifted(x: Var) -> bool:
    difference = made_by(x, "sub")
    return difference is not None and made_by(difference.y, "maximum", "reduce_max") is not None
