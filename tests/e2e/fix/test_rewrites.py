"""Each rewrite, on random shapes and attributes, computes what its original does."""

import json
import re
from importlib import import_module

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, types
from coremltools.proto import Model_pb2
from fix.rewrite_cases import CASES, Draw
from harness import ROOT
from rewriter.edit import Edit, Task
from rewriter.interface import ARRAY_TYPES, describe_shape
from rewriter.package import Package
from rewriter.values import each, is_constant_op, operations_of
from sample_models.model_builders import run_on, snr_db

SEEDS = range(12)
# The engine computes in float32, so only constants that are rounded anew cost precision.
LEAST_SNR_DB = {"on_request.per_channel_weights": 35}
USUAL_LEAST_SNR_DB = 50


class Model:
    """One function with an independent case for each seed."""

    def __init__(self, make):
        self.values, self.hints, self.shapes, self.outputs = {}, {}, {}, []
        spec = Model_pb2.Model(specificationVersion=ct.target.iOS18.value)
        self.description = spec.description
        self.function = Function({}, ct.target.iOS18)
        self.ops_by_seed = []
        with self.function:
            for seed in SEEDS:
                known = set(self.function.operations)
                self.outputs += each(make(Draw(seed, self.add_input)))
                self.ops_by_seed.append(set(self.function.operations) - known)
            self.function.set_outputs(self.outputs)
        for op in operations_of(self.function):
            op.name = op.outputs[0].name
        for var in self.outputs:
            self.description.output.add(name=var.name).type.multiArrayType.dataType = ARRAY_TYPES[var.dtype]
        self.package = Package(spec, {"main": self.function})

    def add_input(self, values, declared, hint=None):
        name, dtype = f"x{len(self.function.inputs)}", types.numpy_type_to_builtin_type(values.dtype)
        is_state = declared == "state"
        make = mb.state_tensor_placeholder if is_state else mb.placeholder
        placeholder = make(values.shape if is_state or not declared else declared, dtype)
        placeholder.set_name(name)
        var = self.function.inputs[name] = placeholder.outputs[0]
        self.function.placeholder_inputs[name] = placeholder
        if is_state:
            feature = self.description.state.add(name=name)
            feature.type.stateType.arrayType.dataType = ARRAY_TYPES[dtype]
        else:
            feature = self.description.input.add(name=name)
            feature.type.multiArrayType.dataType = ARRAY_TYPES[dtype]
            self.values[name], self.shapes[name] = values, values.shape
        describe_shape(feature, values.shape)
        self.hints |= {name: hint} if hint else {}
        return var

    def task_for(self, module):
        ops = [op for op in operations_of(self.function) if not is_constant_op(op)]
        random = np.random.default_rng(0)
        sizes = [1, 1e5, 1e6] if module == "numbers.rescale" else [1]
        return Task(
            flagged=[op.name for op in ops if module != "on_request.cut_tail" or op.op_type == "topk"],
            functions=[{"name": "main", "source": "main", "shapes": self.shapes}],
            extremes={"main": {op.name: [0, random.choice(sizes)] for op in ops}},
            hints={"main": self.hints},
        )


def run(daemon, package, values, path):
    package.save(path)
    taken = {feature.name: values[feature.name] for feature in package.spec.description.input}
    # A state must be the same on both sides when the outputs are read.
    return run_on(daemon, path, taken, iterations=1)


@pytest.mark.parametrize("module", CASES)
def test_a_rewrite_keeps_the_values(module_daemon, tmp_path, module):
    model = Model(CASES[module])
    edit = Edit(model.package, model.task_for(module))
    import_module(f"rewriter.{module}").rewrite(edit)

    assert edit.obstacles == {}
    assert all(edit.ops.keys() & {op.name for op in ops} for ops in model.ops_by_seed)
    expected = run(module_daemon, model.package, model.values, tmp_path / "original.mlpackage")
    values = dict(model.values)
    for role in ("before", "model", "after"):
        if package := edit.package if role == "model" else edit.parts.get(role):
            values |= run(module_daemon, package, values, tmp_path / f"{role}.mlpackage")
    for name, right in expected.items():
        least = LEAST_SNR_DB.get(module, USUAL_LEAST_SNR_DB)
        assert np.array_equal(values[name], right) or snr_db(values[name], right) >= least, name


def test_the_table_of_rewrites_has_a_file_a_case_and_known_cures_for_each():
    table = (ROOT / "core/documents/rewrite.cpp").read_text()
    rows = re.findall(r'\{"(\w+)",\s+(load|numbers|placement|on_request),', table)
    files = (ROOT / "core/fix/rewriter").glob("*/*.py")
    modules = {f"{file.parent.name}.{file.stem}" for file in files if "def rewrite(" in file.read_text()}
    assert {f"{group}.{name}" for name, group in rows} == modules == set(CASES)

    lists = [*ROOT.glob("core/check/*/rules.json"), ROOT / "core/fallback/causes.json"]
    known = {one["code"] for file in lists for one in json.loads(file.read_text())}
    cures = set(re.findall(r'\{"(\w+)"(?:\}|,\s+\{)', re.sub(r'",\s+\{"[^{}]*\}\}', '"}', table)))
    assert len(cures) > 40
    assert cures <= known
    assert {name for name, _ in rows} <= set(
        re.findall(r"`(\w+)`", (ROOT / "docs/reference/fix.md").read_text())
    )
