"""Takes the log of a softmax from its scores, since small probabilities are zero in float16."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import LEAST_HALF, before_casts, is_half, made_by
from .stable_log_sum_exp import shifted_down


def rewrite(edit: Edit) -> None:
    edit.replace(_log_softmax, "log")


def _log_softmax(op: Operation, new: Rebuild) -> Var | None:
    softmax = made_by(before_casts(op.x), "softmax")
    if softmax is None or not (is_half(op.x) or is_half(softmax.x)) or op.epsilon.val > LEAST_HALF:
        return None
    _, shifted, logarithm = shifted_down(new[softmax.x], [int(softmax.axis.val)])
    return mb.sub(x=shifted, y=logarithm)
