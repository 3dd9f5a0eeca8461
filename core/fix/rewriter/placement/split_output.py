"""Splits a layer that has too many outputs for the Neural Engine, such as a language model's last."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import pieces_of
from ..weights import Weight

MOST_OUTPUTS = 16384


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_in_pieces, "conv", "linear")


def _in_pieces(op: Operation, new: Rebuild) -> Var | None:
    pieces = pieces_of(op.weight.shape[0], MOST_OUTPUTS)
    if len(pieces) == 1 or (op.op_type == "conv" and op.groups.val != 1):
        return None
    weights = {name: Weight.of(op.inputs[name]) for name in ("weight", "bias") if name in op.inputs}
    results = [
        new.copy(op, **{name: one.rows(*piece).make(new.version) for name, one in weights.items()})[0]
        for piece in pieces
    ]
    return mb.concat(values=results, axis=1 if op.op_type == "conv" else -1)
