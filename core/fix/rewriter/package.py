"""Reading and writing an .mlpackage, with coremltools' own reader and writer."""

import hashlib
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Self

import coremltools as ct
import numpy as np
from coremltools.converters.mil.backend.mil.load import MILProtoExporter, should_use_weight_file
from coremltools.converters.mil.frontend.milproto.load import load_mil_proto
from coremltools.converters.mil.mil import Function, Program
from coremltools.libmodelpackage import ModelPackage

from .values import operations_of


@dataclass(frozen=True)
class Package:
    """`spec` has all but the program, so the metadata and the interface pass through unchanged."""

    spec: Any
    functions: dict[str, Function]

    @classmethod
    def load(cls, path: Path) -> Self:
        spec = ct.utils.load_spec(str(path))
        weights = Path(ModelPackage(str(path)).getRootModel().path()).with_name("weights")
        program = load_mil_proto(spec.mlProgram, spec.specificationVersion, str(weights))
        spec.ClearField("mlProgram")
        for function in program.functions.values():
            # Findings call an op by the name of its first output.
            for op in operations_of(function):
                op.name = op.outputs[0].name
        return cls(spec, dict(program.functions))

    def copy(self) -> Self:
        """A rewrite makes new functions and never changes one, so those are shared."""
        spec = type(self.spec)()
        spec.CopyFrom(self.spec)
        return type(self)(spec, dict(self.functions))

    def interface_of(self, function: str) -> Any:
        description = self.spec.description
        return next((one for one in description.functions if one.name == function), description)

    def save(self, path: Path) -> None:
        program = Program()
        for name, function in self.functions.items():
            _name_values_apart(function)
            _share_equal_weights(function, self.spec.specificationVersion)
            program.add_function(name, function)
        spec = self.copy().spec
        with tempfile.TemporaryDirectory(dir=path.parent) as weights:
            spec.mlProgram.CopyFrom(MILProtoExporter(program, weights, spec.specificationVersion).export())
            ct.utils.save_spec(spec, str(path), weights_dir=weights)


def _name_values_apart(function: Function) -> None:
    """The inputs and outputs keep their names, and so does the first of any other values that share one."""
    outputs = set(function.outputs)
    taken = {*function.inputs, *(var.name for var in outputs)}
    numbers = count(1)
    for op in operations_of(function):
        taken.update(var.name for block in op.blocks for var in block.inputs)
    for op in operations_of(function):
        for var in op.outputs:
            name = var.name
            while var not in outputs and var.name in taken:
                var.name = f"{name}_{next(numbers)}"
            taken.add(var.name)
        op.name = op.outputs[0].name


def _share_equal_weights(function: Function, version: int) -> None:
    """Reading makes a copy of a weight for each function and each op that has it."""
    for op in operations_of(function):
        value = op.outputs[0].val if op.op_type == "const" else None
        if should_use_weight_file(value, version) and op.weight_id is None:
            digest = hashlib.sha256(np.ascontiguousarray(value).view(np.uint8).data).hexdigest()
            op.weight_id = f"{op.outputs[0].sym_type.__type_info__()} {digest}"
