"""The coreai engine, on Apple's real runtime."""

import json
import re
import shutil
import subprocess

import aneprof
import coremltools as ct
import numpy as np
import psutil
import pytest
from coremltools.converters.mil import Builder as mb
from harness import only_measurement
from project import QUICK_DEFAULTS, Project
from python_tools import TOOLS, with_altered_file
from sample_models.model_builders import npy_bytes, run_on, snr_db

RANDOM = np.random.default_rng(1)


def dense_package(assets, path, activation="tanh"):
    first, second = np.load(assets / "dense.npy")

    @mb.program(input_specs=[mb.TensorSpec((32, 256))])
    def program(x):
        return getattr(mb, activation)(x=mb.matmul(x=mb.relu(x=mb.matmul(x=x, y=first)), y=second), name="y")

    ct.convert(program, compute_precision=ct.precision.FLOAT32, skip_model_load=True).save(str(path))
    return path


def test_a_profile_has_every_figure_and_enters_the_history(lab, assets):
    job = lab.profile(assets / "dense.aimodel", engine="coreai", ops=True, context={"project": "whole"})
    measurement = only_measurement(job)
    assert (measurement["engine"], measurement["test_double"]) == ("coreai", False)
    assert min(measurement[name] for name in ("cold_compile_ms", "warm_compile_ms", "first_predict_ms")) > 0
    # Python and the runtime take far more than a bare worker does.
    assert measurement["peak_memory_bytes"] > 50e6
    ops = measurement["operations"]
    assert [op["type"] for op in ops] == ["batch_matmul", "relu", "batch_matmul", "tanh"]
    assert all(op["device"] == "cpu" and op["time_ms"] > 0 for op in ops)
    assert "predicted" not in job["result"]
    (series,) = lab.history(project="whole")
    assert (series["engine"], series["points"][0]["value"]) == ("coreai", measurement["predict"]["median_ms"])
    assert "Apple's CPU runtime" in lab.cli("jobs", job["id"]).stdout


def test_outputs_agree_with_numpy(lab, assets):
    x = RANDOM.normal(size=(32, 256)).astype(np.float32)
    first, second = np.load(assets / "dense.npy")
    outputs = run_on(lab, assets / "dense.aimodel", {"x": x}, engine="coreai")
    assert snr_db(outputs["y"], np.tanh(np.maximum(x @ first, 0) @ second)) > 100


def test_a_public_model_is_described_and_runs(lab, shared):
    path = shared / "cases/other/tiny.aimodel"
    model = lab.add_model(path)
    assert model["op_counts"] == {"conv2d": 1, "relu": 1, "reduce_mean": 1, "softmax": 1}
    assert (model["precision"], model["inputs"][0]["shape"]) == ("float16", [1, 3, 16, 16])
    # Its one weight is in the program's text as hexadecimal digits.
    dump = "import sys, coreai.authoring as api; print(api.AIModelAsset.load(sys.argv[1]).program)"
    text = subprocess.check_output([TOOLS / "coreai/bin/python", "-c", dump, path], text=True)
    weight = np.frombuffer(bytes.fromhex(re.search('"0x([0-9A-F]+)"', text)[1]), np.float16)
    x = RANDOM.normal(size=(1, 3, 16, 16)).astype(np.float16)
    windows = np.lib.stride_tricks.sliding_window_view(x[0].astype(np.float64), (3, 3), axis=(1, 2))
    scores = np.exp(
        np.maximum(np.einsum("chwij,ocij->ohw", windows, weight.reshape(8, 3, 3, 3)), 0).mean(axis=(1, 2))
    )
    agreement = snr_db(run_on(lab, path, {"x": x}, engine="coreai")["y"].ravel(), scores / scores.sum())
    print(f"\nThe public model is {agreement:.1f} dB from NumPy")
    assert agreement > 60


def test_a_state_carries_over_from_sample_to_sample(lab, assets):
    path = assets / "running_total.aimodel"
    assert [(one["name"], one["dtype"], one["shape"]) for one in lab.add_model(path)["states"]] == [
        ("total", "float32", [1, 4])
    ]
    steps = RANDOM.normal(size=(3, 1, 4)).astype(np.float32)
    dataset = [
        {
            "inputs": {"x": lab.put_blob(npy_bytes(x))},
            "outputs": {"y": lab.put_blob(npy_bytes(np.sin(total)))},
        }
        for x, total in zip(steps, steps.cumsum(axis=0), strict=True)
    ]
    accuracy = only_measurement(lab.profile(path, engine="coreai", dataset=dataset, min_snr_db=60))[
        "accuracy"
    ]
    assert (accuracy["passed"], accuracy["samples"]) == (True, 3)


def test_a_function_and_a_shape_are_chosen(lab, assets):
    path = assets / "two_functions.aimodel"
    functions = {one["name"]: one["inputs"][0]["shape"] for one in lab.add_model(path)["functions"]}
    assert functions == {"encode": [-1, 4], "decode": [1, 4]}
    x = RANDOM.normal(size=(7, 4)).astype(np.float32)
    assert snr_db(run_on(lab, path, {"x": x}, engine="coreai", function="encode")["y"], np.sin(x)) > 100
    assert (
        snr_db(run_on(lab, path, {"x": x[:1]}, engine="coreai", function="decode")["y"], np.tanh(x[:1])) > 100
    )


def test_saving_again_gives_the_same_content(lab, assets, tmp_path):
    copy = shutil.copytree(assets / "dense.aimodel", tmp_path / "dense.aimodel")
    (copy / "metadata.json").write_text(
        json.dumps({"assetVersion": "2.0", "creationDate": "20260102T030405Z"})
    )
    first, again = lab.add_model(assets / "dense.aimodel"), lab.add_model(copy)
    assert (first["id"] == again["id"], first["content_id"] == again["content_id"]) == (False, True)
    assert [[one["code"] for one in model["warnings"]] for model in (first, again)] == [[], ["old_producer"]]


@pytest.mark.parametrize(("activation", "agree"), [("tanh", True), ("sigmoid", False)])
def test_core_ml_is_compared_with_core_ai(lab, assets, tmp_path, activation, agree):
    package = dense_package(assets, tmp_path / "dense.mlpackage", activation)
    # Two runtimes differ in speed, so only the outputs decide here.
    flags = [
        "--pairs",
        "2",
        "--iterations",
        "10",
        "--warmup-s",
        "0",
        "--gate",
        "outputs",
        "--base-engine",
        "onnxruntime",
    ]
    arguments = ["compare", package, assets / "dense.aimodel", *flags]
    (job,) = lab.cli_json("job-list", *arguments, status=0 if agree else 5)["jobs"]
    result = job["result"]
    assert [side[0]["engine"] for side in (result["base_measurements"], result["measurements"])] == [
        "onnxruntime",
        "coreai",
    ]
    (agreement,) = result["comparison"]["agreement"]
    assert (agreement["agree"], agreement["outputs"][0]["snr_db"] > 100) == (agree, agree)
    assert next(one for one in result["comparisons"] if one["metric"] == "predict_ms")["candidate"] > 0


@pytest.mark.parametrize(("activation", "status"), [("tanh", 0), ("sigmoid", 3)])
def test_one_line_of_a_suite_sets_them_side_by_side(lab, assets, tmp_path, activation, status):
    project = Project(tmp_path / "repository", lab)
    dense_package(assets, project.folder / "net.mlpackage", activation)
    shutil.copytree(assets / "dense.aimodel", project.folder / "net.aimodel")
    project.write_suite(
        f'project = "{activation}"\n[[benchmark]]\npath = "net.mlpackage"\nversus = "net.aimodel"\n',
        QUICK_DEFAULTS,
    )
    project.commit()
    jobs = {job["model"]["name"]: only_measurement(job) for job in project.batch(status=status)["jobs"]}
    assert {name: one["engine"] for name, one in jobs.items()} == {
        "net": "onnxruntime",
        "net.aimodel": "coreai",
    }
    assert jobs["net.aimodel"]["accuracy"]["passed"] == (status == 0)


def test_python_takes_it_too(lab, assets):
    profile = aneprof.Client(lab.url).profile(assets / "dense.aimodel", launches=1, iterations=2, warmup_s=0)
    assert profile.raw["result"]["measurements"][0]["engine"] == "coreai"


def test_the_doctor_tries_it(lab):
    report = json.loads(lab.cli("doctor", "--json", status=None).stdout)
    (check,) = (one for one in report["checks"] if one["name"] == "coreai_engine")
    assert check["status"] == "ok", check


def test_nothing_is_predicted(lab, assets):
    path = assets / "dense.aimodel"
    assert "nothing is predicted for Core AI" in lab.cli("fallback", path, status=2).stderr
    assert "Our rules are Core ML's" in lab.cli("check", path, status=5).stdout
    skipped = lab.profile(path, engine="coreai", compute_units=["cpu_and_neural_engine"])
    assert "macOS 27" in skipped["error"]["detail"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (
            lambda folder: (folder / "main.mlirb").write_bytes((folder / "main.mlirb").read_bytes()[:900]),
            "cut short",
        ),
        (lambda folder: (folder / "main.hash").unlink(), "no main.hash"),
        (lambda folder: (folder / "main.mlirb").unlink(), "no main.mlirb"),
        (lambda folder: (folder / "metadata.json").write_text("{"), "Core AI"),
    ],
)
def test_a_damaged_model_is_refused(lab, assets, tmp_path, damage, words):
    damage(copy := shutil.copytree(assets / "dense.aimodel", tmp_path / "dense.aimodel"))
    assert words in lab.cli("profile", copy, status=2).stderr
    assert psutil.Process(lab.process.pid).children(recursive=True) == []


@pytest.mark.parametrize(
    ("fault", "code"), [("threading.Event().wait()", "launch_timeout"), ("os.abort()", "worker_crashed")]
)
def test_a_launch_that_hangs_or_aborts_leaves_no_process(start_daemon, assets, tmp_path, fault, code):
    noted = tmp_path / "pid"
    text = f"""
import os, threading
async def load(self, **_):
    Path({str(noted)!r}).write_text(str(os.getpid()))
    {fault}
Session.load = load
"""
    daemon = start_daemon(
        environment=with_altered_file("coreai", tmp_path / "tools", "runner/session.py", text)
    )
    job = daemon.profile(
        assets / "dense.aimodel", engine="coreai", compute_units=["cpu_only"], launch_timeout_s=10
    )
    assert (job["state"], job["error"]["code"]) == ("failed", code)
    survivors = [psutil.Process(pid) for pid in psutil.pids() if pid == int(noted.read_text())]
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.wait_procs(survivors, timeout=10)[1])


def test_a_running_daemon_has_the_engine_for_as_long_as_the_tool_is_there(start_daemon, assets, tmp_path):
    def is_offered():
        (listed,) = daemon.get("/v1/machines").json()["machines"]
        assert listed["engines"] == daemon.get("/v1/machine").json()["engines"]
        return next(one["available"] for one in listed["engines"] if one["name"] == "coreai")

    tools, model = tmp_path / "tools", assets / "dense.aimodel"
    daemon = start_daemon("--tools-dir", tools, environment={"USE_LOCAL_COREAI": "1"})
    assert "aneprof tools install coreai" in daemon.cli("profile", model, status=None).stderr
    tools.symlink_to(TOOLS)
    assert only_measurement(daemon.profile(model, engine="coreai"))["engine"] == "coreai"
    assert is_offered()
    tools.unlink()
    assert not is_offered()
    assert "aneprof tools install coreai" in daemon.cli("profile", model, status=None).stderr
