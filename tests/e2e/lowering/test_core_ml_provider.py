"""ONNX models on ONNX Runtime's Core ML provider, against a stand-in for a library that has it."""

import json
import shutil
import sys

import pytest
from harness import EXAMPLE, PROGRAMS, only_measurement
from sample_models.model_builders import save_onnx, save_onnx_text

MIXED = "g (float[1, 4] x) => (float[1, 4] y) { a = Relu(x) b = Sin(a) c = Relu(b) y = Erf(c) }"


@pytest.fixture
def mac(start_daemon, tmp_path):
    # A worker prefers the library in lib/aneprof beside its own folder, where an archive has it.
    for folder in ("bin", "lib/aneprof"):
        (tmp_path / folder).mkdir(parents=True)
    worker = shutil.copy(PROGRAMS / "aneprof-worker", tmp_path / "bin")
    name = "libonnxruntime.dylib" if sys.platform == "darwin" else "libonnxruntime.so"
    (tmp_path / "lib/aneprof" / name).symlink_to(PROGRAMS / "libcore-ml-provider.so")
    return start_daemon(f"--worker={worker}", environment={"PROVIDER_LOG": str(tmp_path / "log")})


def sessions(tmp_path):
    return [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def test_each_setting_reaches_the_provider_and_the_partitions_are_reported(mac, tmp_path):
    job = mac.profile(save_onnx_text(tmp_path / "mixed.onnx", MIXED), ops=True)
    by_setting = {one["compute_units"]: one for one in job["result"]["measurements"]}
    assert ("partitions" in by_setting["cpu_only"], len(by_setting)) == (False, 4)
    measurement = by_setting["cpu_and_neural_engine"]
    assert measurement["partitions"] == {"count": 2, "cpu_nodes": {"Erf": 1, "Sin": 1}}
    assert [op["device"] for op in measurement["operations"]] == [None, "cpu", None, "cpu"]
    assert measurement["placement"] is None
    assert "Core ML took 2 partitions, and 2 nodes stayed" in mac.cli("jobs", job["id"]).stdout
    # The cold, the warm and the plan launch of a setting share one cache, which no other setting has.
    options = sessions(tmp_path)
    assert [one["MLComputeUnits"] for one in options] == ["ALL"] * 3 + ["CPUAndGPU"] * 3 + [
        "CPUAndNeuralEngine"
    ] * 3
    assert len({one["ModelCacheDirectory"] for one in options}) == 3
    assert {(one["name"], one["ModelFormat"]) for one in options} == {("CoreML", "MLProgram")}


def test_a_model_of_which_core_ml_takes_nothing_says_so(mac, tmp_path):
    path = save_onnx(tmp_path / "sin.onnx", op="Sin")
    measurement = only_measurement(mac.profile(path, compute_units=["all"], reference={"path": str(path)}))
    assert "other_device" in [warning["code"] for warning in measurement["warnings"]]
    # The reference is the one launch of five that stays off the provider.
    assert (measurement["accuracy"]["passed"], len(sessions(tmp_path))) == (True, 4)


def test_a_lowered_model_stays_on_the_cpu(mac, tmp_path):
    assert only_measurement(mac.profile(EXAMPLE))["compute_units"] == "cpu_only"
    assert not (tmp_path / "log").exists()


def test_without_the_provider_the_build_is_named(daemon, relu):
    (engine,) = (one for one in daemon.get("/v1/machine").json()["engines"] if one["name"] == "onnxruntime")
    job = daemon.profile(relu, compute_units=["all"])
    assert ("--use_coreml" in json.dumps(job["error"])) == (engine["devices"] == ["cpu"])
