"""Failures that people have reported of Core ML, acted out by the test double."""

import re
import subprocess
from pathlib import Path

import psutil
import pytest
from harness import EXAMPLE, PROGRAMS, ROOT, only_measurement
from sample_models import coreml_models, mil_text
from stand_ins.coreml_double import ANE_SETTINGS, ON_ANE, ON_CPU, by_setting, fault, warnings_of

pytestmark = pytest.mark.costly

ANE_FAILURE = "MILCompilerForANE error: failed to compile. Error=_ANECompiler : ANECCompile() FAILED\n"


def statuses(job):
    return {setting: measurement["status"] for setting, measurement in by_setting(job).items()}


def ane_settings_are(status):
    return {"cpu_only": "ok", "cpu_and_gpu": "ok"} | dict.fromkeys(ANE_SETTINGS, status)


def hang_in(mac, double, step):
    double.set(faults=[fault(step, "hang")])
    job_id = mac.submit(EXAMPLE, engine="coreml", **ON_ANE)
    mac.wait_for_stage(job_id, {"predict": "first_predict"}.get(step, step))
    return job_id


def cancel(mac, double, job_id):
    assert mac.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "canceled"
    double.set(faults=[])


def test_the_plan_loader_gets_a_compiled_model_and_never_the_package(mac, double):
    assert only_measurement(double.profile(mac, EXAMPLE, **ON_ANE))["placement"]
    assert [Path(plan["path"]).suffix for plan in double.journal("plan")] == [".mlmodelc"]


def test_a_compiled_model_without_its_header_is_not_given_to_core_ml(mac, tmp_path):
    mil_text.scaling(tmp_path / "broken.mlmodelc")
    job = mac.profile(tmp_path / "broken.mlmodelc", engine="coreml", **ON_CPU)
    assert "coremldata.bin" in job["error"]["detail"]


@pytest.mark.parametrize("step", ["compile", "load"])
def test_an_abort_fails_the_job_and_the_daemon_carries_on(mac, double, step):
    double.set(faults=[fault(step, "abort")])
    job = double.profile(mac, EXAMPLE)
    assert (job["state"], job["error"]["signal"], job["error"]["stage"]) == ("failed", "SIGABRT", step)
    assert len(double.journal("compile")) == 1
    double.set(faults=[])
    assert double.profile(mac, EXAMPLE, **ON_CPU)["state"] == "succeeded"


def test_an_abort_in_the_plan_loader_costs_only_the_placement(mac, double):
    double.set(faults=[fault("plan", "abort")])
    measurement = only_measurement(double.profile(mac, EXAMPLE, **ON_ANE))
    assert (measurement["status"], measurement["placement"]) == ("ok", None)
    assert "SIGABRT" in warnings_of(measurement)["plan_failed"]


def test_a_load_that_hangs_for_the_neural_engine_times_out_and_the_rest_is_kept(mac, double, tmp_path):
    double.set(faults=[fault("load", "hang", units=ANE_SETTINGS)])
    settings = ["cpu_only", "cpu_and_neural_engine", "cpu_and_gpu"]
    job = double.profile(
        mac, coreml_models.two_convolutions(tmp_path), compute_units=settings, launch_timeout_s=4
    )
    before, hung, after = job["result"]["measurements"]
    assert (job["state"], before["status"], after["status"]) == ("succeeded", "ok", "ok")
    assert (hung["error"]["code"], hung["error"]["launch"], hung["error"]["stage"]) == (
        "launch_timeout",
        "cold",
        "load",
    )
    assert ["suspect_timing" in warnings_of(measurement) for measurement in (before, after)] == [False, True]


def test_a_failed_ane_compile_then_a_kill_gives_the_signal_and_stderr_and_no_placement(mac, double):
    double.set(
        faults=[
            fault("load", "stderr", ANE_FAILURE, ANE_SETTINGS),
            fault("predict", "kill", units=ANE_SETTINGS),
        ]
    )
    job = double.profile(mac, EXAMPLE)
    assert statuses(job) == ane_settings_are("failed")
    killed = by_setting(job)["cpu_and_neural_engine"]
    assert (killed["error"]["signal"], killed["error"]["stage"], killed["placement"]) == (
        "SIGKILL",
        "first_predict",
        None,
    )
    assert ANE_FAILURE in killed["error"]["stderr_tail"]
    assert "ane_compile_failed" in warnings_of(killed)


@pytest.mark.parametrize(
    ("stream", "sign"),
    [
        ("stderr", ANE_FAILURE),
        ("stdout", "E5RT encountered an STL exception. msg = MILCompilerForANE error: {"),
    ],
)
def test_after_a_silent_ane_failure_nothing_is_said_to_have_run_there(mac, double, stream, sign):
    double.set(faults=[fault("load", stream, sign + "noise " * 20_000)])
    measurement = only_measurement(double.profile(mac, EXAMPLE, detailed=True, **ON_ANE))
    assert (measurement["status"], measurement["placement"]) == ("ok", None)
    assert "ane_compile_failed" in warnings_of(measurement)
    assert {(one["device"], one["detail"]["selected_backend"]) for one in measurement["operations"]} == {
        (None, None)
    }
    assert mac.get("/v1/history?metric=ane_percent").json()["series"] == []


def test_another_complaint_of_the_runtime_is_quoted_and_the_placement_stays(mac, double):
    complaint = "E5RT encountered an STL exception. msg = slice_by_index: zero shape error."
    double.set(faults=[fault("load", "stdout", complaint)])
    measurement = only_measurement(double.profile(mac, EXAMPLE, **ON_ANE))
    assert complaint in warnings_of(measurement)["engine_complaint"]
    assert measurement["placement"]["by_count"]["ane"] > 0


def test_a_crash_as_the_model_is_let_go_loses_no_timing(mac, double):
    double.set(faults=[fault("release", "abort")])
    assert only_measurement(double.profile(mac, EXAMPLE, **ON_ANE))["predict"]["samples"] == 2


def test_a_model_whose_ane_compile_failed_is_not_kept_to_load_quietly_next_time(mac, double):
    double.set(faults=[fault("load", "stderr", ANE_FAILURE)])
    for _ in range(2):
        double.profile(mac, EXAMPLE, cold=False, **ON_ANE)
    assert [load["cold"] for load in double.journal("load")] == [1, 0, 1, 0]


def test_a_long_load_shows_its_progress_and_canceling_it_makes_later_timings_suspect(start_mac, double):
    mac = start_mac()
    neighbour = start_mac(lock_file=mac.lock_file)
    job_id = hang_in(mac, double, "load")
    job = mac.job(job_id)
    assert (job["progress"]["launch"], job["progress"]["stage"]) == ("cold", "load")
    assert job["progress"]["since"] > job["started_at"]
    cancel(mac, double, job_id)
    for daemon in (mac, neighbour):
        assert (
            "ANECompilerService and ANELargeModelCompilerService"
            in warnings_of(only_measurement(double.profile(daemon, EXAMPLE, **ON_CPU)))["suspect_timing"]
        )
    assert "(suspect)" in mac.cli("history").stdout


def test_canceling_a_prediction_casts_no_doubt(mac, double):
    cancel(mac, double, hang_in(mac, double, "predict"))
    assert "suspect_timing" not in warnings_of(only_measurement(double.profile(mac, EXAMPLE, **ON_CPU)))


def test_the_mac_is_kept_awake_for_a_job_and_no_longer(mac, double):
    job_id = hang_in(mac, double, "predict")
    (activity,) = double.journal("activity")
    no_idle_sleep = 1 << 20
    assert activity["options"] & no_idle_sleep
    assert psutil.Process(activity["pid"]).status() != psutil.STATUS_ZOMBIE
    assert double.journal("activity_ended") == []
    cancel(mac, double, job_id)
    assert not psutil.pid_exists(activity["pid"])


def test_a_mac_without_a_neural_engine_skips_those_settings_with_the_reason(start_mac, double):
    double.set(devices=["gpu", "cpu"], faults=[fault("load", "abort", units=ANE_SETTINGS)])
    mac = start_mac()
    job = double.profile(mac, EXAMPLE)
    assert statuses(job) == ane_settings_are("skipped")
    skipped = by_setting(job)["cpu_and_neural_engine"]
    assert "no Neural Engine" in skipped["error"]["detail"]
    assert skipped["placement"] is None
    double.set(devices=["gpu", "cpu", "ane"], faults=[])
    assert statuses(double.profile(mac, EXAMPLE)) == ane_settings_are("ok")


def test_a_stateful_model_gets_its_state_and_a_failure_on_the_ane_is_that_settings_alone(
    mac, double, tmp_path
):
    double.set(faults=[fault("predict", "error", "ANEProgramProcessRequestDirect() Failed", ANE_SETTINGS)])
    job = double.profile(mac, coreml_models.stateful(tmp_path))
    assert statuses(job) == ane_settings_are("failed")
    assert by_setting(job)["cpu_only"]["predict"]["samples"] == 2
    error = by_setting(job)["all"]["error"]
    assert error["code"] == "predict_failed"
    assert "ANEProgramProcessRequestDirect() Failed" in error["detail"]


@pytest.mark.parametrize(
    ("build", "default", "other"),
    [
        (coreml_models.enumerated, 16, 64),
        (lambda folder: coreml_models.ranged(folder, 100), 8, 100),
        (lambda folder: coreml_models.ranged(folder, -1), 8, 5000),
    ],
)
def test_the_measured_shape_is_in_the_report_and_in_the_series_key(
    mac, double, tmp_path, build, default, other
):
    model = build(tmp_path)
    for size, shapes in ((default, {}), (other, {"x": [1, other]})):
        job = double.profile(mac, model, shapes=shapes, **ON_ANE)
        assert double.inputs_seen()["x"]["shape"] == only_measurement(job)["inputs"][0]["shape"] == [1, size]
        assert f"Shapes used: x [1, {size}]." in mac.cli("jobs", job["id"]).stdout
    assert [series["shapes"] for series in mac.get("/v1/history").json()["series"]] == [{}, {"x": [1, other]}]
    mac.post_job(model, engine="coreml", shapes={"x": [1, 1]}).problem(422, "invalid_input")


def test_a_hundred_profiles_with_some_cut_off_leave_nothing_behind(mac, double):
    for number in range(100):
        if number % 10 == 0:
            cancel(mac, double, hang_in(mac, double, ["compile", "load", "predict"][number % 3]))
        else:
            assert double.profile(mac, EXAMPLE, **ON_ANE)["state"] == "succeeded"
        assert double.leftovers() == []
    assert list((mac.data / "scratch").iterdir()) == []


def test_only_the_latest_models_are_kept_compiled(mac, double, tmp_path):
    for number in range(6):

        def describe(_, add_output, name=f"y{number}"):
            add_output(name).doubleType.SetInParent()

        (tmp_path / str(number)).mkdir()
        double.profile(
            mac, coreml_models.interface_only(tmp_path / str(number), describe), cold=False, **ON_CPU
        )
    assert len(list((mac.data / "compiled-models").iterdir())) == len(double.leftovers()) == 4


def test_a_start_clears_what_a_killed_daemon_left_and_nothing_of_anyone_elses(mac, double):
    job_id = hang_in(mac, double, "predict")
    with (double.home / "journal").open() as journal:
        source = re.search(r"aneprof-source-[-\w]+", journal.read())[0]
    mac.kill()
    (double.temporary / f"{source}_1.mlmodelc").mkdir()
    others = [
        double.temporary / "Their.mlmodelc",
        double.home / "Library/Caches/Xcode" / double.cache.name / "24A335/A/B.bundle",
    ]
    for folder in others:
        folder.mkdir(parents=True)
    assert len(double.leftovers()) == 3
    double.set(faults=[fault("compile", "hang")])
    mac.start()
    mac.wait_for_stage(job_id, "compile", attempt=2)
    assert [path for path in double.leftovers() if source in path.name or path.suffix == ".bundle"] == []
    assert all(folder.exists() for folder in others)


@pytest.mark.parametrize("step", ["compile", "load"])
def test_a_full_disk_is_named(mac, double, step):
    double.set(faults=[fault(step, "error", "Failed to write: No space left on device")])
    error = double.profile(mac, EXAMPLE, **ON_ANE)["error"]
    assert error["code"] == "disk_full"
    assert "Free some space" in error["detail"]


def test_workers_are_spawned_and_the_daemon_never_forks_or_loads_the_frameworks(mac, double):
    imports = subprocess.check_output(
        [ROOT / "build/env-llvm/bin/llvm-nm", "-Duj", PROGRAMS / "aneprofd"], text=True
    )
    names = {name.partition("@")[0] for name in imports.split()}
    assert names & {"fork", "vfork", "posix_spawnp"} == {"posix_spawnp"}
    hang_in(mac, double, "predict")
    daemon, worker = psutil.Process(mac.process.pid), psutil.Process(double.journal("activity")[0]["pid"])
    assert daemon.num_threads() > 1
    assert Path(worker.exe()).name == "aneprof-worker"
    assert [
        any("coreml_double" in mapped.path for mapped in one.memory_maps()) for one in (daemon, worker)
    ] == [False, True]


@pytest.mark.parametrize("step", ["load", "predict"])
def test_an_objective_c_exception_fails_one_job_with_its_reason(mac, double, step):
    double.set(faults=[fault(step, "throw", "Cannot create MLComputeDeviceTypeMask: the mask is empty")])
    job = double.profile(mac, EXAMPLE, **ON_ANE)
    assert (job["state"], job["error"]["code"]) == ("failed", "engine_exception")
    assert "NSInternalInconsistencyException: Cannot create MLComputeDeviceTypeMask" in job["error"]["detail"]
    double.set(faults=[])
    assert double.profile(mac, EXAMPLE, **ON_ANE)["state"] == "succeeded"
