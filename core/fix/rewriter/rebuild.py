"""Builds a function anew, op by op, so that coremltools infers and checks every type again."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Block, Function, ListVar, Operation, Var, types
from coremltools.converters.mil.mil.block import curr_block

from .values import LEAST_HALF, arguments_of, each, is_constant, is_constant_op, is_float, is_numeric
from .weights import Weight, upgraded_sparse_weight

# An op whose result is cast back for an output gives its name to that cast, and takes this suffix.
UNCAST = "_uncast"
# A rule gives an op's new outputs, or None to have the op copied.
Rule = Callable[[Operation, "Rebuild"], Var | Sequence[Var] | None]


def placeholder_for(var: Var, shape: Sequence[int] | None = None) -> Any:
    if types.is_state(var.sym_type):
        held = var.sym_type.wrapped_type()
        return mb.state_tensor_placeholder(shape or held.get_shape(), held.get_primitive())
    return mb.placeholder(shape or var.shape, var.dtype, allow_rank0_input=True)


class Rebuild:
    """Maps the values of the old function to those of the new one.

    A rule may hold a value in another type than it had. It is cast back for any op that is only copied.
    Constants are made when they are first needed, so those that are no longer used disappear.
    """

    def __init__(self, rule: Rule, version: int) -> None:
        self.version = version
        self.replaced: list[str] = []
        self.returned_instead: dict[Var, Var] = {}
        self.output_types: dict[Var, Any] = {}
        self._rule = rule
        self._held: dict[Var, Var] = {}
        # A value that was made inside a block is not visible after it.
        self._typed: ChainMap[tuple[Var, Any], Var] = ChainMap()
        self._copies: set[Operation] = set()

    def function(self, old: Function, shapes: Mapping[str, Sequence[int]] | None = None) -> Function:
        inputs = {var: placeholder_for(var, (shapes or {}).get(name)) for name, var in old.inputs.items()}
        return self.part(inputs, old.operations, old.outputs)

    def part(self, inputs: Mapping[Var, Any], ops: Iterable[Operation], outputs: Sequence[Var]) -> Function:
        """Makes a function of some of the old ops. `inputs` has a placeholder for each value they lack."""
        with Function({var.name: one for var, one in inputs.items()}, ct.target(self.version)) as function:
            self._held |= {var: function.inputs[var.name] for var in inputs}
            self._add_all(ops)
            returned: list[Var] = []
            for old in outputs:
                var = self.typed(old, self.output_types[old]) if old in self.output_types else self[old]
                var = self.returned_instead.get(old, var)
                if var.name != old.name and (var.op is None or var in returned):
                    var = mb.identity(x=var)
                if var.op is not None and var.op.op_type == "cast" and var.op.x.name == old.name:
                    var.op.x.name += UNCAST
                var.name = old.name
                returned.append(var)
            function.set_outputs(returned)
        _remove_unused(function)
        return function

    def __getitem__(self, old: Var) -> Var:
        return self.typed(old, old.dtype if is_numeric(old) else None)

    def held(self, old: Var) -> Var:
        return self[old] if is_constant(old) else self._held[old]

    def typed(self, old: Var, dtype: Any) -> Var:
        if not is_constant(old) and (dtype is None or self._held[old].dtype == dtype):
            return self._held[old]
        if (old, dtype) not in self._typed:
            if is_constant(old):
                self._add_constant(old, dtype)
            else:
                name = types.builtin_to_string(dtype)
                cast = mb.cast(x=self._held[old], dtype=name, name=f"{old.name}_to_{name}")
                self._copies.add(cast.op)
                self._typed[old, dtype] = cast
        return self._typed[old, dtype]

    def copy(self, op: Operation, **changes: Any) -> list[Var]:
        """Adds an op like the old one. A change to None leaves that argument out."""
        arguments = {
            name: [self[var] for var in value] if isinstance(value, list | tuple) else self[value]
            for name, value in arguments_of(op).items()
            if name not in changes
        }
        blocks = [self._block(block) for block in op.blocks]
        if blocks:
            # These ops demand the functions that would build their blocks, even when given the blocks.
            builders = ("_true_fn", "_false_fn") if op.op_type == "cond" else ("_cond", "_body")
            arguments |= dict.fromkeys(builders, lambda *_: None) | {"_existing_blocks": blocks}
        outputs = each(getattr(mb, op.op_type)(name=op.name, **arguments, **changes))
        for block in blocks:
            block.outer_op = outputs[0].op
        for old, var in zip(op.outputs, outputs, strict=True):
            var.name = old.name
        self._copies.add(outputs[0].op)
        return outputs

    def _add_all(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if is_constant_op(op):
                continue
            last = curr_block().operations.end
            outputs = self._rule(op, self)
            if outputs is None:
                outputs = self.copy(op)
            else:
                self.replaced.append(op.name)
                self._name_after(op, each(outputs), last.next if last else curr_block().operations.start)
            self._held.update(zip(op.outputs, each(outputs), strict=True))

    def _name_after(self, op: Operation, outputs: list[Var], node: Any) -> None:
        """Names the ops that took its place after it, so that later reports point at the same layer."""
        names = {var: old.name for old, var in zip(op.outputs, outputs, strict=True)}
        while node is not None:
            if node.op not in self._copies:
                for var in node.op.outputs:
                    var.name = names.get(var, f"{op.name}_{node.op.op_type}")
                node.op.name = node.op.outputs[0].name
            node = node.next

    def _block(self, old: Block) -> Block:
        inputs = [_like_block_input(var) for var in old.inputs]
        self._held.update(zip(old.inputs, inputs, strict=True))
        # A block must name an op that owns it before that op can exist.
        with Block(block_inputs=inputs, outer_op=mb.const(val=0).op) as block:
            self._typed = self._typed.new_child()
            self._add_all(old.operations)
            block.set_outputs([self[var] for var in old.outputs])
            self._typed = self._typed.parents
        return block

    def _add_constant(self, old: Var, dtype: Any) -> None:
        op = old.op
        is_retyped = dtype is not None and dtype != old.dtype
        if op.op_type == "const":
            value = _converted(old.val, dtype) if is_retyped else op.val.val
            self._typed[old, dtype] = mb.const(val=value, name=old.name)
            self._copies.add(self._typed[old, dtype].op)
            return
        if op.opset_version < ct.target.iOS18 <= self.version and "shape" in op.inputs:
            is_sparse = op.op_type == "constexpr_sparse_to_dense"
            weight = upgraded_sparse_weight(op) if is_sparse else Weight.of(old)
            self._typed[old, dtype] = weight.make(self.version, old.name, dtype)
            self._copies.add(self._typed[old, dtype].op)
            return
        floats = {name: var for name, var in arguments_of(op).items() if is_retyped and is_float(var)}
        changes = {name: self.typed(var, dtype) for name, var in floats.items()}
        if op.op_type == "constexpr_cast" and is_retyped:
            self._typed[old, dtype] = changes["source_val"]
            return
        for output, var in zip(op.outputs, self.copy(op, **changes), strict=True):
            self._typed[output, var.dtype] = var


def _converted(value: Any, dtype: Any) -> Any:
    converted = np.asarray(value).astype(types.nptype_from_builtin(dtype))[()]
    # A small number on its own is a guard against zero, so it must not become zero itself.
    if dtype == types.fp16 and np.ndim(value) == 0 and value != 0 and converted == 0:
        return np.float16(np.copysign(LEAST_HALF, value))
    return converted


def _like_block_input(old: Var) -> Var:
    if types.is_list(old.sym_type):
        element, length, is_dynamic = old.sym_type.T
        return ListVar(old.name, elem_type=element, init_length=length, dynamic_length=is_dynamic)
    return Var(old.name, old.sym_type)


def _remove_unused(block: Block) -> None:
    for op in reversed(list(block.operations)):
        is_used = any(var.child_ops or var.consuming_blocks for var in op.outputs)
        if is_used or op.op_type == "coreml_update_state":
            for inner in op.blocks:
                _remove_unused(inner)
        else:
            block.remove_ops([op])
