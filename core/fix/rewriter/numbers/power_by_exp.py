"""Writes a power of a constant as an exponential, since Core ML gets 2 ** x wrong."""

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import is_float, like


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_power, "pow")


def _power(op: Operation, new: Rebuild) -> Var | None:
    if op.x.val is None or not is_float(op.x) or np.min(op.x.val) <= 0:
        return None
    return mb.exp(x=mb.mul(x=new[op.y], y=like(np.log(np.float64(op.x.val)), op.y)))
