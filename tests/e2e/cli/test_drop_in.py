"""aneprof in the place of coreml-cli."""

import json
import os
import shutil
import subprocess
from datetime import datetime

import pytest
from harness import EXAMPLE, PROGRAMS, WAIT
from sample_models import mil_text
from stand_ins.coreml_double import SETTINGS, fault


def outline(value, key=None):
    """Each key's path with its JSON type. The keys of op_types are data."""
    if isinstance(value, dict):
        return {
            (("*" if key == "op_types" else name, *path), kind)
            for name, item in value.items()
            for path, kind in outline(item, name)
        }
    if isinstance(value, list):
        return {(("[]", *path), kind) for item in value for path, kind in outline(item)}
    return {
        ((), "float" if key == "estimated_cpu_runtime_ms" and type(value) is int else type(value).__name__)
    }


def run(daemon, *arguments, status=0):
    done = subprocess.run(
        [PROGRAMS / "coreml-cli", *map(str, arguments)],
        env=os.environ | {"ANEPROF_URL": daemon.url},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else done


def test_the_fallback_json_has_the_keys_and_types_of_real_output(mac, double, shared):
    recorded = [
        outline(json.loads(file.read_text())) for file in shared.glob("recordings/coreml-cli-fallback/*.json")
    ]
    assert len(recorded) == 8
    assert outline(run(mac, EXAMPLE, "--fallback", "--json")) == set().union(*recorded)


def test_fallback_is_grouped_by_message_with_the_tool_s_own_labels(mac, double):
    for name in ("relu_1_cast_fp16", "relu_2_cast_fp16"):
        double.change_op(name, device="cpu")
    double.change_op("relu_3_cast_fp16", supported=["cpu"])
    output = run(mac, EXAMPLE, "-f", "--json", "--plan-timeout", 60)
    assert datetime.fromisoformat(output["hardware"]["timestamp"]).tzinfo
    assert output["hardware"]["chip"].endswith("(test double)")
    (model,) = output["models"]
    assert (model["model_path"], model["model_name"]) == (str(EXAMPLE), "keyword-spotter")
    assert [
        (one["reason"], one["op_types"], one["estimated_cpu_runtime_ms"])
        for one in model["fallback"]["reasons"]
    ] == [
        ("ANE supported but scheduler chose CPU", {"ios17.relu": 2}, 0.02),
        ("ANE not available for this op", {"ios17.relu": 1}, 0.01),
        ('Unsupported MIL operation "lstm"', {"ios17.lstm": 1}, 0.5),
    ]
    (job,) = mac.get("/v1/jobs").json()["jobs"]
    assert (
        mac.get(f"/v1/jobs/{job['id']}/report?format=coreml-cli").json()["models"][0]["fallback"]
        == model["fallback"]
    )


def test_a_profile_has_each_setting_with_its_latency_and_ops(mac, double):
    double.set(faults=[fault("load", "error", "No GPU today", ["cpu_and_gpu"])])
    (model,) = run(mac, EXAMPLE, "--json", "-d", "-n", 3)["models"]
    assert list(model) == ["model_path", "model_name", "metadata", "cold_compile_ms", "results"]
    assert model["metadata"] == {
        "description": "Convolutions feeding an LSTM, with random weights.",
        "author": "aneprof",
        "license": "MIT",
    }
    assert [result["compute_units"] for result in model["results"]] == SETTINGS
    first, _, failed, _ = model["results"]
    assert list(first["latency"]) == [
        "compile_ms",
        "median_ms",
        "mean_ms",
        "min_ms",
        "max_ms",
        "std_ms",
        "iterations",
    ]
    assert first["latency"]["iterations"] == 3
    lstm = next(op for op in first["operations"] if op["type"] == "ios17.lstm")
    assert first["summary"]["cpu_percent"] > 50 > first["summary"]["ane_percent"], "the shares are by cost"
    assert list(lstm["detailed"]) == [
        "selected_backend",
        "supported_backends",
        "estimated_runtime_ms",
        "validation_messages",
    ]
    assert list(failed["latency"]) == ["error"]


def test_a_compiled_model_s_metadata_is_the_compiler_s_own(module_daemon, shared):
    (path,) = shared.glob("models/silero-v6/*.mlmodelc")
    (written,) = json.loads((path / "metadata.json").read_text())
    (model,) = run(module_daemon, path, "--json", "--units", "cpu_only")["models"]
    assert model["metadata"]["op_histogram"] == written["mlProgramOperationTypeHistogram"]
    assert model["metadata"]["availability"] == written["availability"]
    assert model["metadata"]["inputs"] == [
        {"name": one["name"], "type": one["formattedType"]} for one in written["inputSchema"]
    ]


def test_a_folder_is_searched_one_level_deep_and_a_compiled_model_wins(module_daemon, tmp_path):
    for name in ("b.mlpackage", "a.mlpackage", "deeper/c.mlpackage"):
        shutil.copytree(EXAMPLE, tmp_path / name)
    mil_text.scaling(tmp_path / "b.mlmodelc")
    models = run(module_daemon, tmp_path, "-f", "--json")["models"]
    assert [model["model_path"] for model in models] == [
        str(tmp_path / "a.mlpackage"),
        str(tmp_path / "b.mlmodelc"),
    ]


@pytest.mark.parametrize("command", ["coreml-cli", "profile"])
def test_without_a_neural_engine_fallback_is_a_prediction_and_says_so(start_mac, double, command):
    double.set(devices=["cpu"])
    daemon = start_mac()
    assert "predicted for an M4" in daemon.cli(command, EXAMPLE, "-f", "--debug").stdout
    fallback = run(daemon, EXAMPLE, "--fallback", "--json")["models"][0]["fallback"]
    assert (fallback["source"], fallback["chip"]) == ("predicted", "m4")
    assert daemon.predict(EXAMPLE, format="coreml-cli")["models"][0]["fallback"] == fallback


def test_profile_takes_the_same_flags(mac):
    (job,) = mac.cli_json(
        "job-list", "profile", EXAMPLE, "-u", "cpu_only", "-n", 2, "-d", "--plan-timeout", 9, "--warmup-s", 0
    )["jobs"]
    assert (
        job["request"].items()
        >= {"compute_units": ["cpu_only"], "iterations": 2, "detailed": True, "plan_timeout_s": 9}.items()
    )


def test_another_engine_s_figures_are_marked_and_a_job_without_a_result_has_no_such_report(daemon, relu):
    with daemon.queue_held():
        target = f"/v1/jobs/{daemon.submit(relu)}/report?format=coreml-cli"
        assert "Prefer" in daemon.get(target).problem(422, "no_result")
    assert daemon.get(target, WAIT).json()["models"][0]["results"][0]["engine"] == "onnxruntime"
