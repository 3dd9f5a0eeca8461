"""The `iree` engine, with IREE's real tools."""

import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest
from fleet import eventually
from harness import IREE_TOOLS, QUICK_FLAGS, only_measurement
from sample_models.kernels import given, outputs_of
from sample_models.model_builders import save_onnx_text
from skips import NO_TFLITE

FUNCTIONS = """
// func.func @commented_out(%x: tensor<1xf32>)
module @example {
  func.func private @twice(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
    %y = arith.addf %x, %x : tensor<?x4xf32>
    return %y : tensor<?x4xf32>
  }
  func.func @main(%b: tensor<2x4xf32> {iree.note = "a, b) {"}, %a: tensor<2x4xf32>) -> tensor<2x4xf32> {
    %y = arith.subf %b, %a : tensor<2x4xf32>
    return %y : tensor<2x4xf32>
  }
  func.func public @rows(%x: tensor<?x4xf32>, %count: i32, %flags: tensor<3xi1>, %small: tensor<i8>)
      -> (tensor<?x4xf32>, tensor<i32>, tensor<3xi1>, tensor<i8>) attributes {iree.note = {inner = 1}} {
    %y = call @twice(%x) : (tensor<?x4xf32>) -> tensor<?x4xf32>
    %held = tensor.from_elements %count : tensor<i32>
    return %y, %held, %flags, %small : tensor<?x4xf32>, tensor<i32>, tensor<3xi1>, tensor<i8>
  }
}
"""
B, A = np.arange(8, dtype=np.float32).reshape(2, 4), np.ones((2, 4), np.float32)

needs_the_tflite_converter = pytest.mark.skipif(sys.platform != "linux", reason=NO_TFLITE)


@pytest.fixture
def mlir(tmp_path):
    (tmp_path / "functions.mlir").write_text(FUNCTIONS)
    return tmp_path / "functions.mlir"


@pytest.fixture
def dense(tmp_path):
    weights = ", ".join(str(value / 7) for value in range(-16, 16))
    text = f"""
        dense (float[batch, 8] x) => (float[batch, 4] y) <float[8, 4] w = {{{weights}}}> {{
          product = MatMul(x, w)
          y = Tanh(product)
        }}"""
    return save_onnx_text(tmp_path / "dense.onnx", text)


def run(daemon, model, **options):
    return daemon.profile(model, engine="iree", **options)


def commands_of(measurement):
    return {one["step"]: one["command"] for one in measurement["tools"]["commands"]}


def stand_in(folder, tool, script):
    folder.mkdir(exist_ok=True)
    (folder / tool).write_text(f'#!/bin/sh\n[ "$1" = --version ] && exit\n{script}\n')
    (folder / tool).chmod(0o755)
    return f"{folder},{IREE_TOOLS}"


def iree_of(machine):
    return next(engine for engine in machine["engines"] if engine["name"] == "iree")


def test_without_the_tools_a_job_is_told_how_to_get_them(daemon, mlir, tmp_path):
    (engine,) = [one for one in daemon.get("/v1/machine").json()["engines"] if one["name"] == "iree"]
    assert not engine["available"]
    detail = daemon.post("/v1/jobs", {"model": {"path": str(mlir)}}).problem(422, "engine_unavailable")
    assert detail == f"The iree engine is unavailable: {engine['reason']}"
    assert "aneprof tools install iree" in detail
    (tmp_path / "m.tflite").write_bytes(b"TFL3")
    refused = daemon.post_job(tmp_path / "m.tflite", engine="iree").problem(422, "engine_unavailable")
    assert "tools install iree" in refused


def test_without_an_importer_only_its_format_is_withheld(start_daemon, dense, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("iree-compile", "iree-opt", "iree-benchmark-module", "iree-run-module"):
        (tmp_path / "bin" / tool).symlink_to(IREE_TOOLS / tool)
    daemon = start_daemon("--tool-folders", tmp_path / "bin")
    assert iree_of(daemon.get("/v1/machine").json())["formats"] == ["mlir"]
    assert "iree-import-onnx is not" in daemon.post_job(dense, engine="iree").problem(
        422, "engine_unavailable"
    )


def test_a_function_is_profiled_and_joins_the_history(iree, mlir):
    job = run(iree, mlir, launches=2, iterations=7, **given(iree, b=B, a=A))
    np.testing.assert_array_equal(outputs_of(iree, job)["output0"], B - A)
    assert job["result"]["model"]["op_counts"] == {
        "arith.addf": 1,
        "arith.subf": 1,
        "tensor.from_elements": 1,
    }
    measurement = only_measurement(job)
    assert (measurement["predict"]["launches"], measurement["predict"]["samples"]) == (2, 14)
    steps = measurement["breakdown"]
    assert set(steps) == {"compile_ms", "load_ms", "module_size_bytes"}
    assert measurement["cold_compile_ms"] > steps["compile_ms"]
    assert measurement["warm_compile_ms"] == steps["load_ms"]
    assert measurement["peak_memory_bytes"] > steps["module_size_bytes"] > 0
    assert measurement["tools"]["versions"]["iree-compile"] == iree_of(job["result"]["machine"])["version"]
    (series,) = iree.history(engine="iree")
    assert series["points"][0]["value"] == measurement["predict"]["median_ms"]
    assert "not Core ML's timings: iree 3." in iree.cli("jobs", job["id"]).stdout


def test_dynamic_dimensions_need_shapes_and_other_types_pass_through(iree, mlir):
    assert "such as x=1,4" in iree.post_job(mlir, engine="iree", function="rows").problem(
        422, "invalid_input"
    )
    assert "no function" in iree.post_job(mlir, engine="iree", function="twice").problem(422, "invalid_input")
    flags = np.array([True, False, True])
    options = given(iree, flags=flags, count=np.int32(-5), small=np.int8(-3))
    options["inputs"]["x"] = {"constant": 1.5}
    outputs = outputs_of(iree, run(iree, mlir, function="rows", shapes={"x": [5, 4]}, **options))
    for actual, expected in zip(outputs.values(), (np.full((5, 4), 3), -5, flags, -3), strict=True):
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("element", ["f64", "bf16", "f16"])
def test_each_floating_type_goes_in_and_comes_out(iree, mlir, element):
    mlir.write_text(FUNCTIONS.replace("2x4xf32", f"2x4x{element}"))
    np.testing.assert_array_equal(
        outputs_of(iree, run(iree, mlir, **given(iree, b=B, a=A)))["output0"], B - A
    )


def test_a_failed_prediction_gives_the_runtimes_words_without_its_banner(iree, mlir):
    mlir.write_text(
        "func.func @main(%fine: i1) -> i1 {\n%no = arith.constant false\n"
        '%n = util.optimization_barrier %no : i1\ncf.assert %n, "out of luck"\nreturn %fine : i1\n}'
    )
    error = run(iree, mlir)["error"]
    assert error["code"] == "predict_failed"
    assert "out of luck" in error["detail"]
    assert "CPU" not in error["detail"]


def test_an_empty_module_is_told_what_it_lacks(iree, mlir):
    mlir.write_text("")
    assert "no public function" in run(iree, mlir)["error"]["detail"]


def test_an_initialiser_is_not_taken_for_the_model(iree, mlir):
    initialiser = "func.func @session_initializer() { return }\n"
    mlir.write_text(FUNCTIONS.replace("func.func @main", initialiser + "func.func @serving_default"))
    assert iree.add_model(mlir)["default_function"] == "serving_default"
    np.testing.assert_array_equal(
        outputs_of(iree, run(iree, mlir, **given(iree, b=B, a=A)))["output0"], B - A
    )


@pytest.mark.parametrize("flag", ["--emit-bytecode", "--mlir-print-op-generic", None])
def test_bytecode_the_generic_form_and_a_byte_order_mark_give_the_same(iree, mlir, tmp_path, flag):
    other = tmp_path / "other.mlir"
    if flag:
        subprocess.run([IREE_TOOLS / "iree-opt", mlir, flag, "-o", other], check=True)
    else:
        other.write_bytes(b"\xef\xbb\xbf" + mlir.read_bytes().replace(b"\n", b"\r\n"))
    names = [one["name"] for one in iree.add_model(other)["inputs"]]
    job = run(iree, other, **given(iree, **dict(zip(names, (B, A), strict=True))))
    np.testing.assert_array_equal(outputs_of(iree, job)["output0"], B - A)


@needs_the_tflite_converter
def test_the_keyword_spotter_is_imported_from_tflite_and_profiled(iree, shared):
    (job,) = iree.cli_json("job-list", "profile", shared / "models/kws-tflite", *QUICK_FLAGS[2:])["jobs"]
    measurement = only_measurement(job)
    assert [(one["name"], one["shape"]) for one in measurement["inputs"]] == [("input_1", [1, 49, 10, 1])]
    assert [(one["name"], one["dtype"], one["shape"]) for one in measurement["outputs"]] == [
        ("Identity", "int8", [1, 12])
    ]
    assert measurement["breakdown"]["import_ms"] > 0
    assert "tosa-converter-for-tflite" in measurement["tools"]["versions"]
    assert [series["benchmark"] for series in iree.history(engine="iree")] == ["kws_ref_model"]


@needs_the_tflite_converter
def test_a_broken_tflite_is_refused_in_the_converters_words(iree):
    assert "tosa-converter-for-tflite" in iree.upload(b"no model", "m.tflite").problem(422, "invalid_model")


def test_the_recorded_commands_run_by_hand_on_the_downloaded_mlir(iree, dense, tmp_path):
    options = {"driver": "local-sync", "target_cpu": "generic"}
    measurement = only_measurement(run(iree, dense, engine_options=options, shapes={"x": [3, 8]}))
    commands = commands_of(measurement)
    assert "--iree-llvmcpu-target-cpu=generic" in commands["compile"]
    assert "--device=local-sync" in commands["predict"]
    (file,) = measurement["tools"]["files"]
    (tmp_path / file["name"]).write_bytes(iree.get(f"/v1/blobs/{file['blob']}").body)
    script = f"{commands['compile']} && {commands['predict'].replace('=@input-0.bin', '')}"
    subprocess.run(
        ["sh", "-c", script], check=True, cwd=tmp_path, env=os.environ | {"PATH": f"{IREE_TOOLS}:/bin"}
    )
    assert (tmp_path / "module.vmfb").stat().st_size == measurement["breakdown"]["module_size_bytes"]


def test_options_come_from_a_fixed_list(iree, mlir):
    for options in (
        {"driver": "local-sync --x"},
        {"target_cpu": "/etc"},
        {"flags": "-v"},
        {"realtime": True},
    ):
        iree.post_job(mlir, engine="iree", engine_options=options).problem(400, "invalid_request")
    assert (
        "one thread"
        in run(iree, mlir, engine_options={"driver": "local-sync", "threads": 2})["error"]["detail"]
    )


def test_one_onnx_model_is_compared_with_onnx_runtime_and_their_outputs_agree(iree, dense):
    flags = ["--base-engine", "onnxruntime", "--engine", "iree", "--threads", 1, "--target-cpu", "generic"]
    quick = ["--pairs", 2, "-n", 10, "--warmup-s", 0, "--gate", "none", "--shape", "x=16,8"]
    (job,) = iree.cli_json("job-list", "compare", dense, dense, *flags, *quick)["jobs"]
    result = job["result"]
    assert [result[side][0]["engine"] for side in ("base_measurements", "measurements")] == [
        "onnxruntime",
        "iree",
    ]
    assert "--task_topology_group_count=1" in commands_of(result["measurements"][0])["predict"]
    (agreement,) = result["comparison"]["agreement"]
    assert agreement["agree"]
    assert agreement["outputs"][0]["max_abs_error"] < 1e-5
    for form in ("text", "markdown"):
        report = iree.get(f"/v1/jobs/{job['id']}/report?format={form}").body.decode()
        assert (
            "The base ran on onnxruntime, threads=1. The candidate ran on iree, target_cpu=generic" in report
        )
        assert "The two sides' outputs" in report


def test_outputs_that_differ_are_told(start_daemon, dense, tmp_path):
    zeros = f'exec {IREE_TOOLS}/iree-run-module $(echo "$@" | sed "s/=@input-0.bin//")'
    daemon = start_daemon("--tool-folders", stand_in(tmp_path / "bin", "iree-run-module", zeros))
    base = {"path": str(dense), "engine": "onnxruntime"}
    comparison = daemon.compare(dense, dense, engine="iree", base=base, pairs=2, interleave=False)["result"][
        "comparison"
    ]
    assert not comparison["agreement"][0]["agree"]
    assert any("do not agree" in warning for warning in comparison["warnings"])


def test_a_suite_lists_several_engines_for_one_model(iree, dense):
    suite = dense.with_name("aneprof.toml")
    suite.write_text(
        '[[benchmark]]\npath = "dense.onnx"\nengine = ["onnxruntime", "iree"]\nlaunches = 1\niterations = 2\n'
        'engine_options = {threads = 1, driver = "local-sync"}\n'
    )
    batch = iree.cli_json("batch", "suite", suite, "--record")
    assert [(one["benchmark"], one["engine"]) for one in batch["entries"]] == [
        ("dense", "onnxruntime"),
        ("dense", "iree"),
    ]
    options = {series["engine"]: series["engine_options"] for series in iree.history(benchmark="dense")}
    assert options == {"onnxruntime": {"threads": 1}, "iree": {"threads": 1, "driver": "local-sync"}}
    assert "dense with iree" in iree.cli("batch", batch["id"]).stdout


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            FUNCTIONS.replace("arith.subf", "arith.subtract"),
            "model.mlir:9:10: error: custom op 'arith.subtract'",
        ),
        ("This is no MLIR.", "model.mlir:1:1: error"),
        ("func.func @main(%x: tensor<", "error"),
    ],
)
def test_invalid_mlir_fails_the_job_with_the_compilers_message(iree, mlir, text, words):
    mlir.write_text(text)
    job = run(iree, mlir)
    assert (job["state"], job["error"]["code"]) == ("failed", "compile_failed")
    assert words in job["error"]["detail"]
    assert "model/model.mlir" in only_measurement(job)["tools"]["commands"][-1]["command"]


def test_cancelling_during_a_compile_leaves_no_process_behind(iree, mlir):
    steps = "".join(
        f"%v{n + 1} = linalg.matmul ins(%v{n}, %w : !t, !t) outs(%v{n} : !t) -> !t\n" for n in range(20_000)
    )
    mlir.write_text(
        f"!t = tensor<8x8xf32>\nfunc.func @main() -> !t {{\n%v0 = util.unfoldable_constant dense<1.0> : !t\n"
        f"%w = util.unfoldable_constant dense<2.0> : !t\n{steps}return %v20000 : !t\n}}"
    )
    job_id = iree.submit(mlir, engine="iree")

    def compiling():
        family = psutil.Process(iree.process.pid).children(recursive=True)
        with suppress(psutil.NoSuchProcess):
            return any("module.vmfb" in one.cmdline() for one in family) and family

    family = eventually(compiling)
    job = iree.post(f"/v1/jobs/{job_id}/cancel").json()
    assert job["state"] == "canceled"
    eventually(lambda: not any(map(is_alive, family)))
    assert "compile" in commands_of(only_measurement(job))
    assert [path for path in iree.data.glob("scratch/*") if path.name != "backups"] == []


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_tools_memory_counts_against_the_workers_limit(start_daemon, mlir, tmp_path):
    greedy = f"""exec {IREE_TOOLS}/python -c 'import signal; held = b"x" * (900 << 20); signal.pause()'"""
    folders = stand_in(tmp_path / "bin", "iree-compile", greedy)
    daemon = start_daemon("--tool-folders", folders, "--max-worker-memory-bytes", "800MiB")
    assert run(daemon, mlir)["error"]["code"] == "memory_limit"


def test_the_doctor_tries_it(iree):
    checks = {one["name"]: one["status"] for one in iree.cli_json("diagnosis", "doctor")["checks"]}
    assert checks["iree_engine"] == "ok"
