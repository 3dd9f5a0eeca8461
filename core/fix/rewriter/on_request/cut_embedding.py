"""Moves the look-up of an input in a table, and what prepares its indices, into a model of its own."""

from coremltools.converters.mil.mil import Operation, Var

from ..edit import Declined, Edit
from ..values import inputs_of, is_constant, is_float, is_numeric
from .cutting import computing_ops, cut, only_function


def rewrite(edit: Edit) -> None:
    ops = computing_ops(only_function(edit))
    # These are the ops that only compute with integers from the inputs.
    on_indices: set[Operation] = set()

    def is_index(var: Var) -> bool:
        return is_numeric(var) and not is_float(var) and (var.op is None or var.op in on_indices)

    lookups = []
    for op in ops:
        if op.op_type == "gather" and is_constant(op.x) and is_float(op.x) and is_index(op.indices):
            lookups.append(op)
        elif all(is_constant(var) or is_index(var) for var in inputs_of(op)):
            on_indices.add(op)
    head = set(lookups)
    for op in reversed(ops):
        if op in on_indices and any(user in head for var in op.outputs for user in var.child_ops):
            head.add(op)
    if not lookups or len(head) == len(ops):
        raise Declined("The model does not start by looking an input up in a table.")
    edit.parts["before"], edit.package = cut(
        edit, [op for op in ops if op in head], [op for op in ops if op not in head]
    )
    edit.ops |= dict.fromkeys(op.name for op in ops if op in head)
    names = ", ".join(feature.name for feature in edit.package.spec.description.input)
    edit.limit(f"The model now takes {names}. The app looks the rows up, or runs the part that comes before.")
