"""Cuts a model in two, where the outputs of the first part are inputs of the second."""

from collections.abc import Sequence

import coremltools as ct
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, Operation, Var, types

from ..edit import Declined, Edit
from ..interface import describe_only
from ..package import Package
from ..rebuild import Rebuild, placeholder_for
from ..values import has_fixed_shape, inputs_of, is_constant, is_constant_op, is_numeric

STATE_OPS = ("coreml_update_state", "read_state")


def only_function(edit: Edit) -> Function:
    if edit.package.spec.description.functions:
        raise Declined("Only a model with one function can be cut.")
    (function,) = edit.package.functions.values()
    if any(op.blocks for op in function.operations):
        raise Declined("A model with a loop or a branch cannot be cut.")
    return function


def computing_ops(function: Function) -> list[Operation]:
    return [op for op in function.operations if not is_constant_op(op)]


def cut(
    edit: Edit, first_ops: Sequence[Operation], second_ops: Sequence[Operation]
) -> tuple[Package, Package]:
    """Either part takes the model's inputs that it uses, and gives the outputs that it makes."""
    function, firsts = only_function(edit), set(first_ops)
    handed_over = [var for var in _used_by(second_ops) if var.op in firsts]
    if not all(is_numeric(var) and has_fixed_shape(var) and var.rank > 0 for var in handed_over):
        raise Declined("A value at the cut is a scalar, or has a flexible shape.")
    early = [var for var in function.outputs if var.op in firsts and var not in handed_over]
    late = [var for var in function.outputs if var.op not in firsts]
    return _part(edit, first_ops, handed_over + early), _part(edit, second_ops, late)


def _used_by(ops: Sequence[Operation]) -> list[Var]:
    return list(dict.fromkeys(var for op in ops for var in inputs_of(op) if not is_constant(var)))


def _feature_type(var: Var, version: int) -> object:
    """An input or an output has few types to choose from."""
    if var.dtype == types.fp16 and version >= ct.target.iOS16:
        return types.fp16
    return types.int32 if types.is_int(var.dtype) else types.fp32


def _part(edit: Edit, ops: Sequence[Operation], outputs: Sequence[Var]) -> Package:
    members, package = set(ops), edit.package.copy()
    model_outputs = only_function(edit).outputs
    inputs = {
        var: placeholder_for(var)
        if var.op is None
        else mb.placeholder(var.shape, _feature_type(var, edit.version))
        for var in _used_by(ops)
        if var.op not in members
    }
    new = Rebuild(lambda *_: None, edit.version)
    new.output_types = {var: _feature_type(var, edit.version) for var in outputs if var not in model_outputs}
    function = package.functions["main"] = new.part(inputs, ops, outputs)
    description = package.spec.description
    states = [var for var in function.inputs.values() if not is_numeric(var)]
    describe_only(description.input, [var for var in function.inputs.values() if is_numeric(var)])
    describe_only(description.state, states)
    describe_only(description.output, function.outputs)
    if not any(op.op_type == "classify" for op in ops):
        description.predictedFeatureName = description.predictedProbabilitiesName = ""
    return package
