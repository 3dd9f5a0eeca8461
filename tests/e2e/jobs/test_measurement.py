import json
import statistics
import subprocess

import numpy as np
import onnx
import pytest
from harness import EXAMPLE, only_measurement
from sample_models.model_builders import npy_bytes, save_onnx, save_onnx_text, saved_outputs


@pytest.fixture
def daemon(module_daemon):
    return module_daemon


def test_curl_alone_profiles_a_public_package_and_a_restart_keeps_it(start_daemon, shared):
    daemon = start_daemon()
    (package,) = (shared / "models/silero-v6").glob("*.mlpackage")
    request = json.dumps({"model": {"path": str(package)}})
    command = [
        "curl",
        "-s",
        "--noproxy",
        "*",
        f"{daemon.url}/v1/jobs",
        "-H",
        "Prefer: wait=120",
        "-d",
        request,
    ]
    job = json.loads(subprocess.check_output(command))
    daemon.contract.check_document("job", job)
    assert job["state"] == "succeeded"

    daemon.restart()
    assert daemon.job(job["id"]) == job
    (series,) = daemon.get("/v1/history").json()["series"]
    (point,) = series["points"]
    assert (point["job"], point["value"]) == (job["id"], only_measurement(job)["predict"]["median_ms"])


def test_the_figures_follow_from_the_launches_and_their_samples(daemon):
    measurement = only_measurement(daemon.profile(EXAMPLE, launches=3, iterations=40, samples=True))
    cold, *warm = measurement["launches"]
    assert [launch["kind"] for launch in measurement["launches"]] == ["cold", "warm", "warm", "warm"]
    assert measurement["cold_compile_ms"] == cold["load_ms"] > 0
    assert measurement["warm_compile_ms"] == statistics.median(launch["load_ms"] for launch in warm)
    assert measurement["first_predict_ms"] == statistics.median(launch["first_predict_ms"] for launch in warm)
    assert measurement["peak_memory_bytes"] == max(launch["peak_memory_bytes"] for launch in warm)
    assert all(launch["machine_state"]["available_memory_bytes"] > 0 for launch in warm)

    samples = np.array([launch["predict_ms"] for launch in warm])
    assert measurement["predict"] == pytest.approx(
        {
            "median_ms": np.median(np.median(samples, axis=1)),
            "mean_ms": samples.mean(),
            "min_ms": samples.min(),
            "max_ms": samples.max(),
            "std_ms": samples.std(ddof=1),
            "p90_ms": np.percentile(samples, 90),
            "p95_ms": None,
            "p99_ms": None,
            "launches": 3,
            "samples": 120,
        }
    )


def test_each_launch_is_a_process_of_its_own(faulty_daemon, worker, relu):
    for launch in ("cold", "warm", "plan"):
        worker.before(launch, 'echo "$1 $$" >>"$folder/launches"')
    faulty_daemon.profile(relu, launches=2)
    kinds, pids = zip(*map(str.split, (worker.folder / "launches").read_text().splitlines()), strict=True)
    assert kinds == ("cold", "warm", "warm", "plan")
    assert len(set(pids)) == 4


def test_an_empty_budget_still_times_ten_predictions(daemon, relu):
    request = {"model": {"path": str(relu)}, "budget_s": 0, "warmup_s": 0, "launches": 1}
    job = daemon.post("/v1/jobs", request, {"Prefer": "wait"}).json()
    assert only_measurement(job)["predict"]["samples"] == 10


def test_peak_memory_grows_with_the_tensors(daemon, tmp_path):
    model = save_onnx(tmp_path / "flexible.onnx", shape=["n"])
    small, large = (
        only_measurement(daemon.profile(model, shapes={"x": [size]}))["peak_memory_bytes"]
        for size in (1, 10**7)
    )
    assert large - small > 1.5 * 4 * 10**7


def test_ops_and_samples_are_stored_and_served_only_on_request(daemon):
    job = daemon.profile(EXAMPLE)
    assert "operations" not in only_measurement(job)
    assert "predict_ms" not in only_measurement(job)["launches"][1]

    detailed = only_measurement(daemon.get(f"/v1/jobs/{job['id']}?ops=true&samples=true").json())
    assert len(detailed["launches"][1]["predict_ms"]) == 2
    assert len(detailed["operations"]) == sum(job["result"]["model"]["op_counts"].values())
    timed = {
        operation["name"]: operation["type"] for operation in detailed["operations"] if operation["time_ms"]
    }
    assert timed["conv_2_cast_fp16"] == "conv"
    assert "lstm" in timed.values()
    everything_on_cpu = {"cpu": 100, "gpu": 0, "ane": 0}
    assert detailed["placement"] == {
        "source": "measured",
        "by_count": everything_on_cpu,
        "by_cost": everything_on_cpu,
        "ops_without_device": 0,
    }


def test_a_model_with_weights_inside_a_branch_is_timed_in_the_branch_taken(daemon, tmp_path):
    model = tmp_path / "branch.onnx"
    text = """
        test (bool flag, float[2] x) => (float[2] y) {
          y = If <
            then_branch = taken () => (float[2] sum) <float[2] w = {1, 2}> { sum = Add(x, w) },
            else_branch = other () => (float[2] negated) { negated = Neg(x) }
          > (flag)
        }
    """
    save_onnx_text(model, text)
    job = daemon.profile(
        model, inputs={"flag": {"constant": 1}, "x": {"constant": 1}}, ops=True, save_outputs=True
    )
    assert saved_outputs(daemon, job)["y"].tolist() == [2, 3]
    timed = {one["name"]: one["time_ms"] is not None for one in only_measurement(job)["operations"]}
    assert timed == {"y": True, "sum": True, "negated": False}


def test_a_float16_convolution_keeps_its_own_time(daemon, tmp_path):
    graph = "test (float16[1,32,96,96] x) => (float16[1,32,90,90] y) { c = Conv(x, w) y = Relu(c) }"
    model = onnx.load(save_onnx_text(tmp_path / "half.onnx", graph))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((32, 32, 7, 7), np.float16), "w"))
    onnx.save(model, tmp_path / "half.onnx")
    convolution, _ = only_measurement(daemon.profile(tmp_path / "half.onnx", ops=True))["operations"]
    assert convolution["cost_percent"] > 50


def test_a_size_given_for_one_input_settles_the_axes_of_that_name(daemon, tmp_path):
    graph = (
        "test (float[batch,seq] ids, float[batch,seq] mask) => (float[batch,seq] y) { y = Mul(ids, mask) }"
    )
    measurement = only_measurement(
        daemon.profile(save_onnx_text(tmp_path / "tied.onnx", graph), shapes={"mask": [2, 9]})
    )
    assert [one["shape"] for one in measurement["inputs"]] == [[2, 9], [2, 9]]
    assert measurement["warnings"] == []


def test_a_failed_prediction_says_which_shape_was_assumed(daemon, tmp_path):
    graph = "test (float[n] x) => (float[2,2] y) <int64[2] shape = {2, 2}> { y = Reshape(x, shape) }"
    error = daemon.profile(save_onnx_text(tmp_path / "four.onnx", graph))["error"]
    assert error["code"] == "predict_failed"
    assert error["detail"].startswith('The model leaves the shape of "x" open, so [1] was used.')
    assert "/onnxruntime/" not in error["detail"]


def test_a_failed_load_gives_the_cause_without_paths(daemon, tmp_path):
    model = save_onnx_text(
        tmp_path / "new.onnx", "test (float[1] x) => (float[1] y) { y = Relu(x) }", ir_version=99
    )
    assert "It said: Unsupported model IR version: 99" in daemon.profile(model)["error"]["detail"]


def test_without_cold_the_figure_is_null_with_a_reason(daemon, relu):
    measurement = only_measurement(daemon.profile(relu, cold=False))
    assert (measurement["status"], measurement["cold_compile_ms"]) == ("ok", None)
    assert "`cold` is false" in measurement["unmeasured"]["cold_compile_ms"]
    assert [launch["kind"] for launch in measurement["launches"]] == ["warm"]


def test_a_setting_that_is_not_offered_is_skipped_and_keeps_the_others(daemon, relu):
    job = daemon.profile(relu, compute_units=["cpu_and_neural_engine", "cpu_only"])
    skipped, measured = job["result"]["measurements"]
    assert (job["state"], skipped["status"], measured["status"]) == ("succeeded", "skipped", "ok")
    assert "offers cpu_only" in skipped["error"]["detail"]
    assert skipped["predict"] is None

    job = daemon.profile(relu, compute_units=["all"])
    assert (job["state"], job["error"]["code"]) == ("failed", "compute_units_unavailable")


def test_random_inputs_follow_the_seed(daemon, relu):
    first, again, other = (
        saved_outputs(daemon, daemon.profile(relu, seed=seed, save_outputs=True))["y"] for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()
    assert 0 <= first.min() < first.max() <= 1


def test_an_integer_input_gets_every_whole_number_of_its_range(daemon, tmp_path):
    model = save_onnx(tmp_path / "ids.onnx", "Identity", [1000], dtype=onnx.TensorProto.INT64)
    ids = saved_outputs(daemon, daemon.profile(model, inputs={"x": {"range": [3, 6]}}, save_outputs=True))[
        "y"
    ]
    assert (ids.dtype, set(ids)) == (np.int64, {3, 4, 5, 6})


@pytest.mark.parametrize(
    "as_saved",
    [np.float32, np.float64, np.float16, np.int64, np.asfortranarray, lambda values: values.astype(">f4")],
)
def test_an_npy_input_gives_the_same_values_however_numpy_saved_it(daemon, tmp_path, as_saved):
    values = np.arange(6.0).reshape(2, 3)
    model = save_onnx(tmp_path / "same.onnx", "Identity", values.shape)
    inputs = {"x": {"blob": daemon.put_blob(npy_bytes(as_saved(values)))}}
    job = daemon.profile(model, inputs=inputs, save_outputs=True)
    assert saved_outputs(daemon, job)["y"].tolist() == values.tolist()


def test_outputs_that_are_not_finite_raise_one_warning(daemon, tmp_path):
    inputs = {"x": {"blob": daemon.put_blob(npy_bytes(np.float32([[-1, -2, 0, 1]])))}}
    measurement = only_measurement(
        daemon.profile(save_onnx(tmp_path / "log.onnx", "Log"), inputs=inputs, launches=2)
    )
    (warning,) = measurement["warnings"]
    assert warning["code"] == "non_finite_output"
    assert '"y" has 2 NaN and 1 infinite' in warning["message"]


def test_a_size_that_the_model_leaves_open_is_assumed_with_a_warning(daemon, tmp_path):
    measurement = only_measurement(daemon.profile(save_onnx(tmp_path / "open.onnx", shape=["batch", 4])))
    assert measurement["inputs"][0]["shape"] == [1, 4]
    assert [warning["code"] for warning in measurement["warnings"]] == ["assumed_shape"]


def test_the_report_says_that_the_timings_are_not_core_mls(daemon):
    job = daemon.profile(EXAMPLE)
    report = daemon.get(f"/v1/jobs/{job['id']}/report?format=text").body.decode()
    assert "These are not Core ML's timings" in report
    assert daemon.cli("jobs", job["id"]).stdout == f"{report}Dashboard: {daemon.url}/#/jobs/{job['id']}\n"
