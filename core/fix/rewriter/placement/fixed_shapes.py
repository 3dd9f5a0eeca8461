"""Fixes the input shapes, in a function for each set of them, and works out what was computed from them."""

from collections.abc import Mapping, Sequence
from typing import Any

import coremltools as ct
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Declined, Edit
from ..interface import describe_shape, split_into_functions
from ..rebuild import Rebuild
from ..values import has_fixed_shape, is_numeric, like


def rewrite(edit: Edit) -> None:
    wanted, description = edit.task.functions, edit.package.spec.description
    if any(one["name"] != one["source"] for one in wanted):
        if description.predictedFeatureName:
            raise Declined("A classifier cannot have several functions. Give one shape.")
        edit.require(ct.target.iOS18, "A function for each shape")
        split_into_functions(edit.package, {one["name"]: one["source"] for one in wanted})
    sources = dict(edit.package.functions)
    for one in wanted:
        source = sources[one["source"]]
        if one["name"] == one["source"] and all(map(has_fixed_shape, _tensors_among(source.inputs))):
            continue
        function = edit.package.functions[one["name"]] = edit.rebuild(source, _folded, one["shapes"])
        interface = edit.package.interface_of(one["name"])
        values = {var.name: var for var in (*function.inputs.values(), *function.outputs)}
        for feature in (*interface.input, *interface.output):
            if is_numeric(values[feature.name]) and has_fixed_shape(values[feature.name]):
                describe_shape(feature, values[feature.name].shape)
        edit.changes_the_interface = True
        taker = f"The function {one['name']}" if len(wanted) > 1 else "The model"
        edit.limit(f"{taker} takes only {_shapes_text(source.inputs, one['shapes'])}.")


def _tensors_among(inputs: Mapping[str, Var]) -> list[Var]:
    return [var for var in inputs.values() if is_numeric(var)]


def _shapes_text(inputs: Mapping[str, Var], shapes: Mapping[str, Sequence[Any]]) -> str:
    flexible = [var.name for var in _tensors_among(inputs) if not has_fixed_shape(var)]
    return " and ".join(f"{name}={','.join(map(str, shapes[name]))}" for name in flexible)


def _folded(op: Operation, new: Rebuild) -> list[Var] | None:
    """Only an op that depends on the shapes is folded, so that a tile of a constant stays small."""
    if op.blocks or op.outputs[0].val is not None or not all(map(is_numeric, op.outputs)):
        return None
    outputs = new.copy(op)
    if any(var.val is None for var in outputs):
        return None
    return [mb.const(val=like(var.val, var)) for var in outputs]
