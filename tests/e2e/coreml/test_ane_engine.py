"""The `ane` engine, against the double of the private framework. No time here is a measurement."""

import numpy as np
import pytest
from coremltools.libmilstoragepython import _BlobStorageReader
from harness import EXAMPLE, QUICK, QUICK_FLAGS, WAIT, only_measurement, refusal
from sample_models.kernels import (
    SHAPE,
    baked,
    doubling,
    given,
    half,
    outputs_of,
    scaling,
    values,
    write_blobs,
)
from sample_models.mil_text import write
from stand_ins.coreml_double import fault

X = values(0)


@pytest.fixture
def kernel(tmp_path):
    return doubling(tmp_path / "kernels/twice.mil")


def run(daemon, model, **options):
    return daemon.profile(model, engine="ane", **options)


def engine_of(daemon):
    return next(one for one in daemon.get("/v1/machine").json()["engines"] if one["name"] == "ane")


def check_of(daemon):
    request = QUICK | {"kind": "doctor", "model": {"path": str(EXAMPLE)}}
    checks = daemon.post("/v1/jobs", request, WAIT).json()["result"]["diagnosis"]["checks"]
    return next(one for one in checks if one["name"] == "ane_engine")


def test_it_is_off_until_it_is_allowed_and_a_job_is_told_how(mac, kernel):
    assert (engine_of(mac)["available"], engine_of(mac)["allowed"]) == (False, False)
    assert 'allow-engines = ["ane"]' in mac.post_job(kernel, engine="ane").problem(422, "engine_unavailable")
    assert check_of(mac)["status"] == "skipped"


def test_a_misspelled_engine_cannot_be_allowed(tmp_path):
    assert '"ane"' in refusal(tmp_path, allow_engines="anne")


def test_the_doctor_runs_a_kernel_and_checks_its_answer(ane, double):
    assert check_of(ane)["status"] == "ok"
    double.set(faults=[fault("arithmetic", "error")])
    assert "worked out 7 - 0 as 0" in check_of(ane)["finding"]


def test_a_program_without_weights_is_timed_step_by_step(ane, double, kernel):
    job = run(ane, kernel, launches=2, iterations=5, **given(ane, x=X))
    np.testing.assert_array_equal(outputs_of(ane, job)["y"], 2 * X)
    measurement = only_measurement(job)
    assert (measurement["compute_units"], measurement["test_double"]) == ("neural_engine", True)
    assert measurement["placement"]["by_count"]["ane"] == 100
    steps = measurement["breakdown"]
    times = {"compile_ms", "load_ms", "input_copy_ms", "evaluate_ms", "output_copy_ms"}
    assert set(steps) == times | {"compile_cache"}
    assert all(steps[name] > 0 for name in times)
    assert steps["evaluate_ms"] == pytest.approx(measurement["predict"]["median_ms"])
    cold, *warm = measurement["launches"]
    assert measurement["cold_compile_ms"] == cold["breakdown"]["compile_ms"] + cold["breakdown"]["load_ms"]
    assert [launch["breakdown"]["compile_cache"] for launch in warm] == ["hit", "hit"]
    assert len(double.journal("ane_compile")) == 1
    assert {series["engine"] for series in ane.history()} == {"ane_test_double"}
    assert double.program_folders() == []


def test_weights_are_baked_in_from_several_files_and_offsets(ane, tmp_path):
    a, b, c = values(1), values(2), values(3)
    first, second = write_blobs(tmp_path / "k/weights/two.bin", a, b)
    write_blobs(tmp_path / "k/other/one.bin", c)
    statements = [
        baked("a", "weights/two.bin", offset=first),
        baked("b", "weights/two.bin", offset=second),
        baked("c", "other/one.bin"),
        f"{half('p')} = mul(x = x, y = a)",
        f"{half('q')} = add(x = p, y = b)",
        f"{half('y')} = sub(x = q, y = c)",
    ]
    job = run(ane, write(tmp_path / "k/k.mil", half("x"), statements), **given(ane, x=X))
    np.testing.assert_array_equal(outputs_of(ane, job)["y"], X * a + b - c)


@pytest.mark.parametrize("transposed", [False, True])
def test_a_blob_is_built_from_an_npy_and_coremltools_reads_it(ane, double, tmp_path, transposed):
    weights = np.random.default_rng(0).normal(size=(8, 32))
    model = scaling(tmp_path / "k.mil", weights.T.copy() if transposed else weights, "weights/w.npy")
    options = {"engine_options": {"transpose": ["weights/w.npy"]} if transposed else {}}
    job = run(ane, model, min_snr_db=60, **options, **given(ane, x=X))
    halves = weights.astype(np.float16)
    np.testing.assert_array_equal(outputs_of(ane, job)["y"], X * halves.reshape(SHAPE))
    assert only_measurement(job)["accuracy"]["passed"]
    (blob,) = double.compiled_programs()[0].glob("weights/*")
    np.testing.assert_array_equal(
        _BlobStorageReader(str(blob)).read_fp16_data(64).view(np.float16), halves.ravel()
    )


def test_an_npy_that_does_not_fit_says_why(ane, tmp_path):
    turned = scaling(tmp_path / "a/k.mil", np.ones((32, 8)), "w.npy")
    assert "--transpose" in run(ane, turned)["error"]["detail"]
    assert (
        'Did you mean "w.npy"' in run(ane, turned, engine_options={"transpose": ["v.npy"]})["error"]["detail"]
    )
    fitting = scaling(tmp_path / "c/k.mil", values(1), "w.npy")
    assert "Leave it out" in run(ane, fitting, engine_options={"transpose": ["w.npy"]})["error"]["detail"]
    for weights, words in ((np.ones((8, 31)), "[8, 31]"), (np.full((8, 32), 1e6), "too large for float16")):
        model = scaling(tmp_path / "b/k.mil", weights, "w.npy")
        assert words in ane.post_job(model, engine="ane").problem(422, "invalid_model")


def test_dynamic_weights_change_the_answer_without_a_compile(ane, double, tmp_path):
    model = write(tmp_path / "k.mil", f"{half('x')}, {half('w')}", [f"{half('y')} = sub(x = x, y = w)"])
    for w in (values(1), values(2)):
        job = run(ane, model, cold=False, engine_options={"dynamic_weights": ["w"]}, **given(ane, x=X, w=w))
        np.testing.assert_array_equal(outputs_of(ane, job)["y"], X - w)
        assert only_measurement(job)["breakdown"]["weight_rewrite_ms"] > 0
    assert len(double.journal("ane_compile")) == 1
    assert "no input" in run(ane, model, engine_options={"dynamic_weights": ["W"]})["error"]["detail"]


def test_inputs_and_outputs_of_any_size_bind_by_name_and_not_as_declared(ane, tmp_path):
    large = (1, 512, 1, 128)
    statements = [f"{half('small')} = sub(x = z, y = m)", f"{half('big', large)} = add(x = a, y = a)"]
    arguments = f"{half('z')}, {half('a', large)}, {half('m')}"
    z, a, m = values(1), values(2, large), values(3)
    job = run(
        ane, write(tmp_path / "k.mil", arguments, statements, "small, big"), **given(ane, z=z, a=a, m=m)
    )
    outputs = outputs_of(ane, job)
    assert list(outputs) == ["small", "big"]
    np.testing.assert_array_equal(outputs["small"], z - m)
    np.testing.assert_array_equal(outputs["big"], 2 * a)


def test_the_rate_comes_from_the_graphs_arithmetic(ane, tmp_path):
    arguments = f"{half('x', (1, 1, 8, 32))}, {half('w', (1, 1, 32, 64))}"
    model = write(tmp_path / "k.mil", arguments, [f"{half('y', (1, 1, 8, 64))} = matmul(x = x, y = w)"])
    steps = only_measurement(run(ane, model))["breakdown"]
    assert steps["flop_count"] == 2 * 8 * 32 * 64
    assert steps["tflop_per_s"] == pytest.approx(steps["flop_count"] / (steps["evaluate_ms"] / 1e3) / 1e12)


def test_a_compiled_model_runs_and_a_flexible_one_is_refused(ane, tmp_path):
    model = scaling(tmp_path / "k.mlmodelc/model.mil", values(1)).parent
    np.testing.assert_array_equal(outputs_of(ane, run(ane, model, **given(ane, x=X)))["y"], X * values(1))
    flexible = write(tmp_path / "f.mil", "tensor<fp16, [1, ?]> x", ["tensor<fp16, [1, ?]> y = relu(x = x)"])
    assert 'flexible shape, which "x" has' in run(ane, flexible)["error"]["detail"]


def test_a_failed_compile_has_the_compilers_words_and_our_causes(ane, double, kernel, tmp_path):
    double.set(faults=[fault("ane_compile", "error", "_ANECompiler : ANECCompile() FAILED")])
    model = write(tmp_path / "k.mil", half("x"), [f"{half('running')} = cumsum(x = x)"], "running")
    error = run(ane, model)["error"]
    assert error["code"] == "compile_failed"
    assert "ANECCompile() FAILED" in error["detail"]
    assert "unsupported_op (running)" in error["detail"]
    assert "predict no cause" in run(ane, kernel)["error"]["detail"]
    assert (double.program_folders(), list(ane.data.glob("engine-caches/ane/programs/*"))) == ([], [])


def test_only_the_timed_loop_is_real_time(ane, double, kernel):
    run(ane, kernel, iterations=7, warmup_iterations=2, engine_options={"realtime": True})
    assert double.journal("unload")[-1]["real_time"] == 9
    assert len(double.journal("end_real_time")) == 1
    assert "real-time" in ane.cli("history").stdout


def test_a_comparison_shows_what_real_time_does_to_the_tail(ane, double, kernel):
    flags = [
        "--engine",
        "ane",
        "--realtime",
        "--base-realtime=false",
        "--pairs",
        2,
        "--warmup-s",
        0,
        "--gate",
        "none",
    ]
    (job,) = ane.cli_json("job-list", "compare", kernel, kernel, *flags, "-n", 100)["jobs"]
    (tail,) = job["result"]["comparison"]["tails"]
    assert tail["ci95"][0] <= tail["ratio"] <= tail["ci95"][1]
    timed = [one["real_time"] for one in double.journal("unload") if one["ordinary"]]
    assert 0 < timed.count(0) == len(timed) / 2
    assert "--base-realtime=false" in job["result"]["reproduce"]
    for form in ("text", "markdown"):
        report = ane.get(f"/v1/jobs/{job['id']}/report?format={form}").body.decode()
        assert "The base ran on ane, realtime=false. The candidate ran on ane, realtime=true." in report
        assert "99th percentile went from" in report
    assert "takes 100 predictions" in ane.cli("compare", kernel, kernel, *flags, "-n", 10).stdout


def test_it_is_compared_with_another_engine_on_that_engines_setting(ane, kernel):
    job = ane.compare(
        kernel, kernel, engine="ane", base={"path": str(kernel), "engine": "onnxruntime"}, pairs=2
    )
    assert job["result"]["base_measurements"][0]["compute_units"] == "cpu_only"
    assert [one["agree"] for one in job["result"]["comparison"]["agreement"]] == [True]


@pytest.mark.parametrize(
    ("step", "code", "words"),
    [
        ("descriptor", "load_failed", "no descriptor"),
        ("model", "load_failed", "no model"),
        ("identifier", "load_failed", "not named by the program"),
        ("surface", "load_failed", "no IOSurface"),
        ("wrap", "load_failed", "did not take"),
        ("request", "load_failed", "no request"),
        ("lock", "predict_failed", "could not be locked"),
        ("ane_evaluate", "predict_failed", "It said: no good"),
        ("real_time_evaluate", "predict_failed", "It said: no good"),
        ("begin_real_time", "predict_failed", "refused to begin"),
        ("end_real_time", "predict_failed", "did not end"),
    ],
)
def test_no_refusal_of_the_framework_goes_unnoticed(ane, double, kernel, step, code, words):
    double.set(faults=[fault(step, "error", "no good")])
    (double.temporary / "someone else's").write_text("")
    error = run(ane, kernel, engine_options={"realtime": True})["error"]
    assert error["code"] == code
    assert words in error["detail"]
    assert len(double.journal("end_real_time")) == (step in ("real_time_evaluate", "end_real_time"))
    assert (double.temporary / "someone else's").exists()


def test_a_weights_name_cannot_lead_out_of_the_model(ane, double, tmp_path):
    model = scaling(tmp_path / "k/k.mil", values(1), "../outside.bin")
    assert "outside the model" in ane.post_job(model, engine="ane").problem(422, "invalid_model")
    assert double.journal("ane_compile") == []


def test_sizes_over_two_gibibytes_do_not_overflow(ane, double, tmp_path):
    double.set(faults=[fault("surface", "error")])
    model = write(tmp_path / "k.mil", half("x", (1, 65536, 1, 32768)), [f"{half('y')} = reduce_sum(x = x)"])
    assert f"{2**32} bytes" in run(ane, model)["error"]["detail"]


def test_every_object_of_the_framework_is_let_go(ane, double, tmp_path):
    run(ane, scaling(tmp_path / "k.mil", values(1)), engine_options={"realtime": True})
    alive = {name for end in double.journal("exit") for name in end["live"]}
    assert [name for name in alive if name.startswith("_ANE") or name in ("IOSurface", "Kernel")] == []


def test_the_report_labels_the_double_and_gives_the_steps(ane, kernel):
    report = ane.cli("profile", kernel, *QUICK_FLAGS[2:], "--engine", "ane").stdout
    assert "TEST DOUBLE" in report
    assert "not Core ML's timings: the ane engine ran the model." in report
    assert "Copy in" in report
