"""Questions about a program's ops and values, and the constants that rewrites add."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Block, Operation, Var, types
from coremltools.converters.mil.mil.types.symbolic import any_symbolic

Array = np.ndarray[Any, Any]

LARGEST_HALF = 65504.0
LEAST_HALF = 2.0**-24
# These ops only pick or move the values of their parameter `x`.
MOVING_OPS = frozenset(
    "expand_dims flatten2d identity reshape reverse slice_by_index slice_by_size split squeeze tile "
    "transpose".split()
)
COMPARISONS = frozenset("equal greater greater_equal less less_equal not_equal".split())


def operations_of(block: Block) -> Iterator[Operation]:
    """Includes the ops inside branches and loops."""
    for op in block.operations:
        yield op
        for inner in op.blocks:
            yield from operations_of(inner)


def arguments_of(op: Operation) -> dict[str, Any]:
    """Each is a value, or a tuple of values. Those that only pymil knows are left out."""
    return {name: value for name, value in op.inputs.items() if not name.startswith("_")}


def each(argument: Any) -> list[Var]:
    return list(argument) if isinstance(argument, list | tuple) else [argument]


def inputs_of(op: Operation) -> list[Var]:
    return [var for argument in arguments_of(op).values() for var in each(argument)]


def is_constant_op(op: Operation) -> bool:
    return bool(op.op_type == "const" or op.op_type.startswith("constexpr_"))


def is_constant(var: Var) -> bool:
    return var.op is not None and is_constant_op(var.op)


def is_numeric(var: Var) -> bool:
    return bool(types.is_tensor(var.sym_type) or types.is_scalar(var.sym_type))


def is_float(var: Var) -> bool:
    return is_numeric(var) and var.dtype in (types.fp16, types.fp32)


def is_half(var: Var) -> bool:
    return is_numeric(var) and var.dtype == types.fp16


def has_fixed_shape(var: Var) -> bool:
    return not any_symbolic(var.shape)


def made_by(var: Var, *op_types: str) -> Operation | None:
    return var.op if var.op is not None and var.op.op_type in op_types else None


def before_casts(var: Var) -> Var:
    while (cast := made_by(var, "cast", "identity")) and is_float(cast.x):
        var = cast.x
    return var


def scalar_of(var: Var | None) -> float | None:
    if var is None or var.val is None or np.size(var.val) != 1:
        return None
    return float(np.asarray(var.val).item())


def takes(op: Operation, parameter: str, dtype: Any) -> bool:
    """Whether the op's definition, in the model's opset, allows that type for the parameter."""
    domain = getattr(op.input_spec.input_types[parameter], "type_domain", None)
    return domain is None or dtype in domain


def like(value: Any, var: Var) -> Any:
    """The number or the array in the type of `var`. A number stays a scalar."""
    return np.asarray(value).astype(types.nptype_from_builtin(var.dtype))[()]


def sliced(x: Var, bounds: dict[int, tuple[int, int]]) -> Var:
    """Keeps the given range of each named axis, and the whole of the others."""
    spans = [bounds.get(axis, (0, 0)) for axis in range(x.rank)]
    return mb.slice_by_index(
        x=x,
        begin=[start for start, _ in spans],
        end=[stop for _, stop in spans],
        end_mask=[axis not in bounds or spans[axis][1] is None for axis in range(x.rank)],
    )


def pieces_of(size: int, longest: int) -> list[tuple[int, int]]:
    """Cuts an axis into the fewest ranges that are not longer than that, and are about equally long."""
    count = -(-size // longest)
    return [(size * index // count, size * (index + 1) // count) for index in range(count)]


def leads_to(var: Var, is_goal: Callable[[Operation], bool], passes: Callable[[Operation], bool]) -> bool:
    """Whether the value reaches a goal by way of ops that pass it on."""
    seen, waiting = set(), [var]
    while waiting:
        for op in waiting.pop().child_ops:
            if is_goal(op):
                return True
            if op not in seen and passes(op):
                seen.add(op)
                waiting += op.outputs
    return False
