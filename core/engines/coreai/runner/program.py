"""Lists the ops of a function, from the MLIR in an .aimodel."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from coreai._compiler._mlir_libs._coreaiIR._bindings.mlir import get_operation_id
from coreai.authoring import AIModelAsset

# These ops only name a value or order the others, and compute nothing.
PLUMBING = {"constant", "output", "yield", "create_token"}


@dataclass(frozen=True)
class Op:
    name: str
    type: str
    # The runtime's records name an op by these ids. A call also has those of the graph that it calls.
    ids: frozenset[int]
    result_types: tuple[str, ...]


def inside(operation: Any) -> Iterator[Any]:
    for region in operation.regions:
        for block in region.blocks:
            for inner in block.operations:
                yield inner.operation
                yield from inside(inner.operation)


def type_of(operation: Any) -> str:
    return str(operation.name).rpartition(".")[2]


class Program:
    def __init__(self, asset: AIModelAsset) -> None:
        # The ops are valid only while their module lives.
        self._module = asset.program._module._mlir_module
        self.graphs = {
            graph.attributes["sym_name"].value: graph
            for graph in inside(self._module.operation)
            if type_of(graph) == "graph"
        }

    def states_of(self, function: str) -> list[tuple[str, Any]]:
        """Returns each state's name and tensor type, which Apple's summary leaves out."""
        graph = self.graphs[function]
        arguments = graph.regions[0].blocks[0].arguments
        notes = graph.attributes["arg_attrs"] if len(arguments) else []
        return [
            (note["coreai.name"].value, argument.type.inner_type)
            for argument, note in zip(arguments, notes, strict=True)
            if hasattr(argument.type, "inner_type")
        ]

    def constants(self) -> Iterator[Any]:
        return (op.results[0].type for op in inside(self._module.operation) if type_of(op) == "constant")

    def ops_of(self, function: str) -> list[Op]:
        ops: list[Op] = []
        for operation in inside(self.graphs[function]):
            if type_of(operation) in PLUMBING:
                continue
            kind, parts = type_of(operation), [operation]
            if callee := self._callee_of(operation):
                # An exporter gives each copy of a composite op, such as layer_norm, a suffix of its own.
                kind = re.sub(r"_([a-z0-9]{8}|\d+)$", "", callee)
                parts += inside(self.graphs[callee])
            found = (get_operation_id(part.location, "coreai") for part in parts)
            ids = frozenset(one.value for one in found if one is not None)
            types = tuple(str(getattr(result.type, "element_type", "")) for result in operation.results)
            ops.append(Op(f"{kind}_{len(ops)}", kind, ids, types))
        return ops

    def _callee_of(self, operation: Any) -> str | None:
        if type_of(operation) != "invoke":
            return None
        name = str(operation.attributes["callee"]).rpartition("@")[2].strip('"')
        return name if name in self.graphs else None
