"""Outputs, compared with those of the same program in float32."""

import numpy as np
import pytest
from coremltools.converters.mil import Builder
from harness import EXAMPLE, QUICK_FLAGS, only_measurement
from sample_models import coreml_models
from sample_models.model_builders import npy_bytes, snr_db


@pytest.fixture(scope="module")
def overflowing(tmp_path_factory):
    """A hand-made norm, whose squares pass float16's largest number though its result is small."""

    def norm(x):
        squares = Builder.square(x=Builder.mul(x=x, y=100.0, name="scaled"), name="squares")
        return Builder.sqrt(x=Builder.reduce_mean(x=squares, axes=[1], keep_dims=True), name="y")

    return coreml_models.save(
        coreml_models.convert(norm, Builder.TensorSpec((1, 64))),
        tmp_path_factory.mktemp("norm") / "norm.mlpackage",
    )


def accuracy_of(daemon, path, **options):
    return only_measurement(daemon.profile(path, accuracy=True, **options))["accuracy"]


def test_the_simulation_rounds_each_float16_tensor_as_numpy_does(module_daemon, overflowing):
    x = np.random.default_rng(0).standard_normal((1, 64), np.float32) / 2
    exact = np.sqrt(np.mean((x * 100) ** 2, keepdims=True))
    rounded = np.sqrt(np.mean(np.square(np.float16(x) * np.float16(100)), keepdims=True))
    accuracy = accuracy_of(
        module_daemon, overflowing, inputs={"x": {"blob": module_daemon.put_blob(npy_bytes(x))}}
    )
    assert (accuracy["source"], accuracy["first_overflow"], accuracy["passed"]) == ("simulated", None, None)
    (output,) = accuracy["outputs"]
    assert output["snr_db"] == pytest.approx(snr_db(rounded, exact), abs=0.1)
    assert output["max_abs_error"] == pytest.approx(abs(rounded - exact).item(), rel=0.01)


def test_the_first_op_that_overflows_is_named(module_daemon, overflowing):
    accuracy = accuracy_of(module_daemon, overflowing, inputs={"x": {"constant": 3}})
    assert accuracy["first_overflow"] == {"name": "squares_cast_fp16", "type": "square", "magnitude": 90000}
    assert [(output["snr_db"], output["infinity_count"]) for output in accuracy["outputs"]] == [(None, 1)]
    report = module_daemon.cli("profile", overflowing, "--accuracy", "--input", "x=3", *QUICK_FLAGS).stdout
    assert "simulated" in report
    assert "squares_cast_fp16" in report


def test_a_mask_that_conversion_made_infinite_gives_nan_only_in_float16(module_daemon, tmp_path):
    def attend(scores, mask):
        penalties = Builder.mul(x=Builder.sub(x=1.0, y=mask), y=np.finfo(np.float32).min)
        return Builder.softmax(x=Builder.add(x=scores, y=penalties))

    path = coreml_models.save(
        coreml_models.convert(attend, Builder.TensorSpec((1, 4)), Builder.TensorSpec((1, 4))),
        tmp_path / "a.mlpackage",
    )
    measurement = only_measurement(module_daemon.profile(path, accuracy=True))
    assert [
        outputs[0]["nan_count"] for outputs in (measurement["outputs"], measurement["accuracy"]["outputs"])
    ] == [0, 4 * measurement["accuracy"]["samples"]]
    assert measurement["accuracy"]["first_overflow"]["infinite_factor"]


@pytest.mark.parametrize(("least", "x", "status"), [(40, "0..1", 0), (120, "0..1", 3), (0, "3", 3)])
def test_min_snr_is_a_gate(module_daemon, overflowing, least, x, status):
    (job,) = module_daemon.cli_json(
        "job-list",
        "profile",
        overflowing,
        "--min-snr",
        least,
        "--input",
        f"x={x}",
        *QUICK_FLAGS,
        status=status,
    )["jobs"]
    assert (job["state"], only_measurement(job)["accuracy"]["passed"]) == ("succeeded", status == 0)


def test_a_stateful_model_is_compared_from_a_fresh_state(module_daemon, tmp_path):
    (output,) = accuracy_of(module_daemon, coreml_models.stateful(tmp_path), iterations=9)["outputs"]
    assert output["snr_db"] > 50


def test_an_onnx_model_has_no_reference(module_daemon, relu):
    assert "ML Program" in module_daemon.post_job(relu, accuracy=True).json(422)["detail"]


def test_each_core_ml_setting_is_compared_with_the_reference(mac, double):
    measurements = double.profile(mac, EXAMPLE, compute_units=["cpu_only", "all"], min_snr_db=30)["result"][
        "measurements"
    ]
    # The double does not compute, so its outputs are far from the true ones.
    assert [(one["accuracy"]["source"], one["accuracy"]["passed"]) for one in measurements] == [
        ("measured", False)
    ] * 2
