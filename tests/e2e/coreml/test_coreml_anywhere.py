"""What must hold of the coreml engine both on a Mac, with the real Core ML, and elsewhere with the double."""

import sys

import pytest
from harness import EXAMPLE, only_measurement

IS_REAL = sys.platform == "darwin"
ON_CPU = {"engine": "coreml", "compute_units": ["cpu_only"]}


@pytest.fixture
def core_ml(request):
    return request.getfixturevalue("daemon" if IS_REAL else "mac")


def test_each_setting_that_is_offered_is_timed_and_placed(core_ml):
    job = core_ml.profile(EXAMPLE, engine="coreml", ops=True)
    ran = [one for one in job["result"]["measurements"] if one["status"] != "skipped"]
    assert "cpu_only" in [one["compute_units"] for one in ran]
    for measurement in ran:
        assert (measurement["status"], measurement["test_double"]) == ("ok", not IS_REAL), measurement[
            "error"
        ]
        times = [measurement[f"{step}_compile_ms"] for step in ("package", "cold", "warm")]
        assert min(*times, measurement["predict"]["median_ms"]) > 0
        assert sum(measurement["placement"]["by_count"].values()) == pytest.approx(100)
        assert {"conv", "lstm"} <= {operation["type"] for operation in measurement["operations"]}


def test_the_cpu_runs_every_op_and_gives_the_models_outputs(core_ml):
    job = core_ml.profile(EXAMPLE, save_outputs=True, **ON_CPU)
    measurement = only_measurement(job)
    assert measurement["placement"]["by_count"]["cpu"] == 100
    described = [(one["name"], one["shape"]) for one in job["result"]["model"]["outputs"]]
    assert [(one["name"], one["shape"]) for one in measurement["outputs"]] == described


def test_outputs_are_held_against_the_reference(core_ml):
    accuracy = only_measurement(core_ml.profile(EXAMPLE, min_snr_db=30, **ON_CPU))["accuracy"]
    # The double computes nothing.
    assert (accuracy["source"], accuracy["passed"]) == ("measured", IS_REAL)


def test_a_model_is_compared_with_itself(core_ml):
    comparison = core_ml.compare(EXAMPLE, EXAMPLE, pairs=2, **ON_CPU)["result"]["comparison"]
    assert (comparison["same_model"], comparison["moved_ops"]) == (True, [])
