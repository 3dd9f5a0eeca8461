"""Each lowered op, against NumPy, PyTorch or coremltools' value inference."""

import re
import subprocess
from collections import Counter
from functools import cache

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import Function, Program, get_new_symbol, types
from coremltools.converters.mil.mil.ops.registry import SSAOpRegistry
from harness import PROGRAMS, ROOT
from op_cases import FAMILIES
from op_cases.case import Fed
from sample_models.model_builders import run_on

# These need a model of their own, and are in test_model_kinds.py.
TESTED_APART = {"const", "classify", "read_state", "write_state"}


def apply(case, resolve):
    def resolved(argument):
        if isinstance(argument, list):
            return [resolved(item) for item in argument]
        return resolve(argument) if isinstance(argument, Fed) else argument

    arguments = {name: resolved(argument) for name, argument in case.arguments.items()}
    results = case.build(Builder, **arguments) if case.build else getattr(Builder, case.op)(**arguments)
    return list(results) if isinstance(results, list | tuple) else [results]


def inferred_values(case):
    with Function({}, opset_version=ct.target[f"iOS{case.ios}"]):
        results = apply(case, lambda argument: argument.values[()])
        if case.op.startswith("constexpr"):
            return [results[0].op.materialized_val_inference()]
        assert all(result.val is not None for result in results), "coremltools infers no value for this op"
        return [result.val for result in results]


def as_input(argument):
    """A model takes no scalars and no booleans."""
    values = np.atleast_1d(argument.values)
    return values.astype(np.int32) if values.dtype == bool else values


def from_input(argument, variable):
    if argument.values.ndim == 0:
        variable = Builder.squeeze(x=variable)
    return Builder.cast(x=variable, dtype="bool") if argument.values.dtype == bool else variable


def sizes_of(argument, flexible):
    sizes = enumerate(as_input(argument).shape)
    return [flexible(size) if axis in argument.flexible_axes else size for axis, size in sizes]


def save_cases(path, cases, ios):
    """Returns the inputs. No pass runs, so each op is saved as it was written."""
    arguments = (argument for case in cases.values() for argument in case.arguments.values())
    items = (
        item for argument in arguments for item in (argument if isinstance(argument, list) else [argument])
    )
    names = {item: f"input_{number}" for number, item in enumerate(items) if isinstance(item, Fed)}
    names[Fed(np.zeros(1, np.float32))] = "unused"
    placeholders = {
        name: Builder.placeholder(
            sizes_of(argument, lambda _: get_new_symbol()),
            types.numpy_type_to_builtin_type(as_input(argument).dtype),
        )
        for argument, name in names.items()
    }
    target = ct.target[f"iOS{ios}"]
    with Function(placeholders, opset_version=target) as function:
        outputs = []
        for number, case in cases.items():
            for index, result in enumerate(
                apply(case, lambda one: from_input(one, function.inputs[names[one]]))
            ):
                outputs.append(
                    Builder.identity(
                        x=result if result.dtype == types.fp32 else Builder.cast(x=result, dtype="fp32"),
                        name=f"case_{number}_{index}",
                    )
                )
        function.set_outputs(outputs)
    program = Program()
    program.add_function("main", function)
    ct.convert(
        program,
        inputs=[
            ct.TensorType(name, sizes_of(argument, lambda size: ct.RangeDim(1, 99, default=size)))
            for argument, name in names.items()
        ],
        minimum_deployment_target=target,
        compute_precision=ct.precision.FLOAT32,
        pass_pipeline=ct.PassPipeline.EMPTY,
        skip_model_load=True,
    ).save(str(path))
    return {name: as_input(argument) for argument, name in names.items()}


@pytest.fixture(scope="module")
def run_family(module_daemon, tmp_path_factory):
    """One model holds many cases, since converting a model takes far longer than running it."""

    @cache
    def run(family, ios):
        cases = {number: case for number, case in enumerate(FAMILIES[family]) if case.ios == ios}
        path = tmp_path_factory.mktemp("ops") / f"{family}.mlpackage"
        inputs = save_cases(path, cases, ios)
        saved = Counter(module_daemon.add_model(path)["op_counts"])
        assert not Counter(case.op for case in cases.values()) - saved, "the converter took ops out"
        return run_on(module_daemon, path, inputs)

    return run


@pytest.mark.parametrize(
    ("family", "number"),
    [
        pytest.param(family, number, id=f"{case.op}-{family}-{number}")
        for family, cases in FAMILIES.items()
        for number, case in enumerate(cases)
    ],
)
def test_an_op_gives_what_its_oracle_gives(run_family, family, number):
    case = FAMILIES[family][number]
    outputs = run_family(family, case.ios)
    actual = [outputs[name] for name in sorted(outputs) if name.startswith(f"case_{number}_")]
    if callable(case.expected):
        case.expected(*actual)
        return
    for ours, theirs in zip(actual, case.expected or inferred_values(case), strict=True):
        expected = np.array(np.asarray(theirs), np.float32)
        assert ours.shape == expected.shape
        np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-5)


@pytest.fixture(scope="module")
def coverage_table():
    return subprocess.run([PROGRAMS / "list-lowered-ops"], capture_output=True, text=True, check=True).stdout


def test_every_lowered_op_has_a_case(coverage_table):
    tested = {case.op for cases in FAMILIES.values() for case in cases}
    assert set(re.findall(r"`(\w+)`", coverage_table)) == tested | TESTED_APART


def test_all_of_coremltools_ops_are_lowered_but_those_that_the_manual_names(coverage_table):
    missing = set(SSAOpRegistry.core_ops) - set(re.findall(r"`(\w+)`", coverage_table))
    assert missing == {"_const_symbolic", "conv_quantized"}


def test_the_manual_has_the_current_table(coverage_table):
    assert (ROOT / "docs/reference/onnxruntime.md").read_text().endswith(coverage_table), "run ./dev docs"
