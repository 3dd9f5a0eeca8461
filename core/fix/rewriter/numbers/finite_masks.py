"""Masks scores with -10,000 in place of a value that is infinite, or becomes so in float16."""

import numpy as np
from coremltools.converters.mil.mil import Function, Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild, Rule
from ..values import COMPARISONS, MOVING_OPS, arguments_of, inputs_of, is_float, like, operations_of

FILL = -1e4
# Two masks of this value or less overflow float16 when they are added.
MILDEST_HARMFUL_FILL = -32768
PASSING_OPS = MOVING_OPS | {
    *"add cast concat fill fill_like maximum minimum mul pad select slice_update".split()
}
ATTENDING_OPS = ("scaled_dot_product_attention", "softmax")


def rewrite(edit: Edit) -> None:
    def rule_for(_name: str, function: Function) -> Rule | None:
        masked = masked_values(function)

        def replace(op: Operation, new: Rebuild) -> list[Var] | None:
            # A model finds the rows that are wholly masked by comparing with the fill, so that must follow.
            compares_a_mask = op.op_type in COMPARISONS and any(var in masked for var in inputs_of(op))
            if not (op.outputs[0] in masked or op.op_type in ATTENDING_OPS or compares_a_mask):
                return None
            fills = {name: var for name, var in arguments_of(op).items() if _has_fill(var)}
            if not fills:
                return None
            edit.limit("Attention scores must stay well under 10,000, or a masked one could count.")
            finite = {
                name: np.where(var.val <= MILDEST_HARMFUL_FILL, FILL, var.val) for name, var in fills.items()
            }
            return new.copy(op, **{name: like(value, fills[name]) for name, value in finite.items()})

        return replace if masked or any(map(_attends_with_a_fill, operations_of(function))) else None

    edit.replace_by_function(rule_for)


def masked_values(function: Function) -> set[Var]:
    """The values that carry a harmful fill on its way to a softmax."""
    ops = list(operations_of(function))
    on_the_way: set[Var] = set()
    for op in reversed(ops):
        if op.op_type == "softmax" or (op.op_type in PASSING_OPS and op.outputs[0] in on_the_way):
            on_the_way.update(inputs_of(op))
        elif op.op_type in ATTENDING_OPS and op.attn_mask is not None:
            on_the_way.add(op.attn_mask)
    masked: set[Var] = set()
    for op in ops:
        is_passed_on = op.op_type in PASSING_OPS and op.outputs[0] in on_the_way
        if is_passed_on and any(var in masked or _has_fill(var) for var in inputs_of(op)):
            masked.add(op.outputs[0])
    return masked


def _attends_with_a_fill(op: Operation) -> bool:
    return op.op_type in ATTENDING_OPS and any(map(_has_fill, inputs_of(op)))


def _has_fill(var: Var) -> bool:
    is_known = isinstance(var, Var) and is_float(var) and var.val is not None
    return is_known and bool(np.min(var.val, initial=0) <= MILDEST_HARMFUL_FILL)
