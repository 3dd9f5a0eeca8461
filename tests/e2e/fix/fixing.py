"""What the tests of `aneprof fix` share."""

import json
import os
import subprocess

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.frontend.milproto.load import load
from coremltools.converters.mil.mil import types
from harness import TIMEOUT_S

WEIGHTS = "Data/com.apple.CoreML/weights"


def fix(daemon, model, output, *flags):
    """Returns the report, having checked that the exit status and the written files go with it."""
    command = daemon.cli_command("fix", model, "-o", output, "--json", *flags)
    environment = os.environ | {"ANEPROF_TOKEN": daemon.token}
    done = subprocess.run(command, capture_output=True, text=True, timeout=5 * TIMEOUT_S, env=environment)
    assert done.returncode in (0, 3, 5), done.stderr
    report = json.loads(done.stdout)
    daemon.contract.check_document("fix", report)
    assert (done.returncode == 0) == report["after"]["passed"]
    assert output.exists() == bool(kept(report))
    if output.exists():
        spec = ct.models.MLModel(str(output), skip_model_load=True).get_spec()
        assert load(spec, spec.specificationVersion, str(output / WEIGHTS)).functions
    return report


def kept(report):
    return [one["name"] for one in report["rewrites"] if one["status"] == "kept"]


def outcome(report, name):
    return next(one for one in report["rewrites"] if one["name"] == name)


def codes(check):
    return {finding["code"] for finding in check["findings"]}


def spec_of(path):
    return ct.utils.load_spec(str(path))


def op_types(path, function="main"):
    (block,) = spec_of(path).mlProgram.functions[function].block_specializations.values()
    return [op.type for op in block.operations if op.type != "const"]


def weights(*shape, seed=0, dtype=np.float32):
    values = np.random.default_rng(seed).standard_normal(shape) / np.sqrt(np.prod(shape[1:]))
    return values.astype(dtype)


def heavy(x, name="y"):
    """Enough work on 32 channels to be worth the Neural Engine."""
    dtype = types.nptype_from_builtin(x.dtype)
    for layer in range(3):
        x = mb.relu(
            x=mb.conv(x=x, weight=weights(32, x.shape[1], 3, 3, seed=layer, dtype=dtype), pad_type="same")
        )
    return mb.tanh(x=x, name=name)


def converted(body, *specs, target=ct.target.iOS17, precision="float32", **options):
    program = mb.program(input_specs=list(specs), opset_version=target)(body)
    return ct.convert(
        program,
        minimum_deployment_target=target,
        compute_precision=ct.precision(precision),
        skip_model_load=True,
        **options,
    )


def float32_model(path):
    converted(lambda x: heavy(x), mb.TensorSpec((1, 32, 64, 64))).save(str(path))
    return path
