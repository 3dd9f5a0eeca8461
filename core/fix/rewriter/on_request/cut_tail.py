"""Moves the ops that end the model on the CPU, such as a top-k, into a model of their own."""

from coremltools.converters.mil.mil import Operation

from ..edit import Declined, Edit
from .cutting import STATE_OPS, computing_ops, cut, only_function


def rewrite(edit: Edit) -> None:
    ops, on_the_cpu = computing_ops(only_function(edit)), set(edit.task.flagged)
    tail: set[Operation] = set()
    for op in reversed(ops):
        is_last = all(user in tail for var in op.outputs for user in var.child_ops)
        if is_last and op.name in on_the_cpu and op.op_type not in STATE_OPS:
            tail.add(op)
    if len(tail) == len(ops) or all(op.op_type == "cast" for op in tail):
        raise Declined("The model does not end on the CPU after work on the ANE.")
    body, ending = [op for op in ops if op not in tail], [op for op in ops if op in tail]
    edit.package, edit.parts["after"] = cut(edit, body, ending)
    edit.ops |= dict.fromkeys(op.name for op in ending)
    names = ", ".join(feature.name for feature in edit.package.spec.description.output)
    edit.limit(f"The model now gives {names}. The app does the rest, or runs the part that comes after.")
