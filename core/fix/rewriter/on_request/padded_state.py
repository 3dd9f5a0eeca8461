"""Widens a state's last axis to a multiple of 32, and slices it after each read."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var, types

from ..edit import Edit
from ..interface import describe_shape
from ..rebuild import Rebuild
from ..values import like, sliced

ALIGNMENT = 32


def rewrite(edit: Edit) -> None:
    for name, function in list(edit.package.functions.items()):
        states = {key: var.sym_type for key, var in function.inputs.items() if types.is_state(var.sym_type)}
        shapes = {key: state.wrapped_type().get_shape() for key, state in states.items()}
        wider = {
            key: (*shape[:-1], shape[-1] + -shape[-1] % ALIGNMENT)
            for key, shape in shapes.items()
            if shape[-1] % ALIGNMENT
        }
        edit.package.functions[name] = edit.rebuild(function, _around_padding, wider)
        for feature in edit.package.interface_of(name).state:
            if feature.name in wider:
                describe_shape(feature, wider[feature.name])
                edit.limit(
                    f"The state {feature.name} is now {wider[feature.name][-1]} wide, with zeros at its end."
                )


def _around_padding(op: Operation, new: Rebuild) -> Var | None:
    if op.op_type not in ("coreml_update_state", "read_state") or op.outputs[0].shape[-1] % ALIGNMENT == 0:
        return None
    width = op.outputs[0].shape[-1]
    if op.op_type == "read_state":
        stored = mb.read_state(input=new[op.input])
    else:
        value = mb.pad(x=new[op.value], pad=[0, -width % ALIGNMENT], constant_val=like(0, op.value))
        stored = mb.coreml_update_state(state=new[op.state], value=value)
    return sliced(stored, {stored.rank - 1: (0, width)})
