"""The coreml engine's procedure and results, through the test double."""

import re

import aneprof
import pytest
from harness import EXAMPLE, QUICK, WAIT, only_measurement
from sample_models import coreml_models
from sample_models.recordings import recorded_rows
from stand_ins.coreml_double import ON_ANE, ON_CPU, SETTINGS, by_setting, fault, warnings_of

FLAGS = ["--launches", "1", "--iterations", "2", "--warmup-s", "0"]


def test_a_job_gives_four_measurements_with_placement_ops_and_details(mac, double):
    request = QUICK | {"model": {"path": str(EXAMPLE)}, "detailed": True}
    del request["engine"]
    measurements = by_setting(mac.post("/v1/jobs", request, WAIT).json())
    assert list(measurements) == SETTINGS
    for setting, device in zip(SETTINGS, ["ane", "cpu", "gpu", "ane"], strict=True):
        measurement = measurements[setting]
        assert (measurement["engine"], measurement["status"], measurement["unmeasured"]) == (
            "coreml",
            "ok",
            {},
        )
        operations = {operation["type"]: operation for operation in measurement["operations"]}
        assert "const" not in operations
        assert operations["conv"]["device"] == device
        assert operations["conv"]["supported_devices"] == ["cpu", "gpu", "ane"]
        assert operations["lstm"]["cost_percent"] == 50
        assert operations["lstm"]["detail"] == {
            "selected_backend": "bnns",
            "supported_backends": ["bnns"],
            "estimated_ms": {"bnns": 0.5},
            "validation_messages": {"ane": 'Unsupported MIL operation "lstm"'},
        }
    others = len(measurements["all"]["operations"]) - 1
    placement = measurements["all"]["placement"]
    assert placement["by_count"]["ane"] == pytest.approx(100 * others / (others + 1))
    assert placement["by_cost"]["ane"] == pytest.approx(100 * others / (others + 50))
    assert len(double.journal("compile")) == 1
    assert double.leftovers() == []


def test_each_setting_loads_cold_at_a_new_path_then_warm_there_then_plans(mac, double):
    jobs = [double.profile(mac, EXAMPLE, launches=2, compute_units=["all", "cpu_only"]) for _ in range(2)]
    loads = double.journal("load")
    assert [(load["settings"]["units"], load["cold"]) for load in loads] == 2 * [
        (units, cold) for units in ("all", "cpu_only") for cold in (1, 0, 0)
    ]
    assert len({load["path"] for load in loads}) == 4
    assert len({load["pid"] for load in loads}) == len(loads)
    assert [plan["cold"] for plan in double.journal("plan")] == [0] * 4
    assert by_setting(jobs[1])["all"]["cold"] == {"method": "new_path", "new_cache_entry": True}
    assert double.leftovers() == []


def test_without_cold_a_model_is_compiled_once_and_keeps_its_path_and_its_cache(mac, double):
    double.profile(mac, EXAMPLE, cold=False, **ON_ANE)
    mac.restart()
    double.profile(mac, EXAMPLE, **ON_CPU)
    again = only_measurement(double.profile(mac, EXAMPLE, cold=False, **ON_ANE))
    loads = [load for load in double.journal("load") if load["settings"]["units"] != "cpu_only"]
    assert [load["cold"] for load in loads] == [1, 0, 0, 0]
    assert set(again["unmeasured"]) == {"cold_compile_ms", "package_compile_ms"}


@pytest.mark.parametrize(("slow", "warns"), [("cold", False), ("warm", True)])
def test_a_cold_load_that_is_no_slower_than_a_warm_one_is_doubted(mac, double, slow, warns):
    double.set(milliseconds={slow: 700})
    assert (
        "cold_not_slower" in warnings_of(only_measurement(double.profile(mac, EXAMPLE, **ON_ANE)))
    ) == warns


def test_the_recorded_mobilenet_analytics_give_their_119_rows(mac, double, shared):
    recording = shared / "recordings/freedomtan-mobilenet/without_compute_plan_output.txt"
    added_by_core_ml, *rows = recorded_rows(recording.read_text())
    # The recording has no public plan, so this is one for the same ops.
    double.plan([{"type": kind, "outputs": [name], "supported": ["cpu"]} for name, kind, _ in rows])
    double.set(recording=str(recording))
    reply = mac.post_job(EXAMPLE, WAIT, engine="coreml", compute_units=["all"], detailed=True)
    operations = only_measurement(reply.json())["operations"]

    assert [(one["name"], one["type"], one["detail"]) for one in operations] == [
        (name, kind.partition(".")[2], detail) for name, kind, detail in [*rows, added_by_core_ml]
    ]
    assert len(operations) == 119
    assert [one["type"] for one in operations if one.get("internal")] == ["tensor_buffer_to_tensor"]
    total_ms = sum(one["detail"]["estimated_ms"][one["detail"]["selected_backend"]] for one in operations)
    assert total_ms == pytest.approx(0.652, abs=0.0005)
    assert b"/Users/" not in reply.body


@pytest.mark.parametrize(
    "selector", ["setProfilingOptions:", "program", "programLibrary", "segmentationAnalyticsAndReturnError:"]
)
def test_a_private_method_that_is_gone_costs_only_the_details(mac, double, selector):
    double.set(missing=[selector])
    measurement = only_measurement(double.profile(mac, EXAMPLE, detailed=True, **ON_ANE))
    assert f" {selector}] for this model" in warnings_of(measurement)["details_unavailable"]
    assert measurement["placement"]["by_count"]["ane"] > 0
    assert not any("detail" in operation for operation in measurement["operations"])


@pytest.mark.parametrize("action", ["abort", "throw", "error"])
def test_a_private_method_that_fails_costs_only_the_details(mac, double, action):
    double.set(faults=[fault("analytics", action, "No analytics.")])
    measurement = only_measurement(double.profile(mac, EXAMPLE, detailed=True, **ON_ANE))
    assert "details_unavailable" in warnings_of(measurement)
    assert measurement["placement"]["by_count"]["ane"] > 0


def test_the_private_api_is_left_alone_unless_details_are_asked_for(mac, double):
    double.profile(mac, EXAMPLE, ops=True, **ON_ANE)
    assert [load["settings"] for load in double.journal("load")] == 2 * [{"units": "cpu_and_neural_engine"}]


def test_ops_in_nested_blocks_are_listed_and_counted(mac, double, tmp_path):
    measurement = only_measurement(
        double.profile(mac, coreml_models.branching(tmp_path), detailed=True, **ON_ANE)
    )
    types = [operation["type"] for operation in measurement["operations"]]
    assert types.index("cond") < types.index("sin") < types.index("cos")
    assert all(
        "detail" in operation and "internal" not in operation for operation in measurement["operations"]
    )
    assert measurement["placement"]["by_count"]["cpu"] == pytest.approx(100 / len(types))


def test_engine_options_reach_every_load_and_start_a_series_of_their_own(mac, double):
    hints = [
        "--reshape-frequency",
        "infrequent",
        "--specialization-strategy",
        "fast_prediction",
        "--low-precision-gpu-accumulation",
    ]
    mac.cli("profile", EXAMPLE, *FLAGS, "--compute-units", "all", *hints)
    expected = {"units": "all", "reshape_frequency": 1, "specialization_strategy": 1, "low_precision": 1}
    assert [entry["settings"] for entry in double.journal("load") + double.journal("plan")] == [expected] * 3
    for options in ({}, {"reshape_frequency": "frequent", "low_precision_gpu_accumulation": False}):
        double.profile(mac, EXAMPLE, compute_units=["all"], engine_options=options)
    assert [len(series["points"]) for series in mac.get("/v1/history").json()["series"]] == [1, 2]
    assert "infrequent reshapes, fast_prediction, low-precision" in mac.cli("history").stdout


def test_an_option_of_another_engine_is_refused(mac):
    reply = mac.post_job(EXAMPLE, engine="coreml", engine_options={"threads": 2})
    assert "is for the onnxruntime or iree engine" in reply.problem(400, "invalid_request")


@pytest.mark.parametrize(
    ("build", "selector", "options"),
    [
        (coreml_models.stateful, "newState", {}),
        (coreml_models.multifunction, "setFunctionName:", {"function": "decode"}),
        (
            lambda _: EXAMPLE,
            "setSpecializationStrategy:",
            {"engine_options": {"specialization_strategy": "fast_prediction"}},
        ),
    ],
)
def test_what_macos_14_lacks_is_named(mac, double, tmp_path, build, selector, options):
    double.set(missing=[selector])
    assert "needs macOS 15" in double.profile(mac, build(tmp_path), **ON_CPU, **options)["error"]["detail"]


def test_the_macs_state_is_recorded_and_heat_is_a_warning(mac, double):
    double.set(thermal_state=2, power_source="Battery Power")
    hot = only_measurement(double.profile(mac, EXAMPLE, **ON_CPU))
    state = hot["launches"][-1]["machine_state"]
    assert (state["thermal_state"], state["low_power_mode"], state["power_source"]) == (
        "serious",
        False,
        "battery",
    )
    assert "serious" in warnings_of(hot)["throttled"]
    double.set(thermal_state=0, low_power_mode=True)
    warnings = warnings_of(only_measurement(double.profile(mac, EXAMPLE, **ON_CPU)))
    assert warnings["throttled"] == "The Mac was in Low Power Mode, which slows it. Turn that off."


def test_the_doubles_figures_are_marked_wherever_they_appear(mac, double):
    job = double.profile(mac, EXAMPLE, **ON_CPU)
    assert only_measurement(job)["test_double"]
    assert job["result"]["machine"]["engines"][0]["test_double"]
    assert "TEST DOUBLE" in mac.cli("jobs", job["id"]).stdout
    assert "(test double, cpu_only)" in mac.cli("jobs").stdout
    assert "coreml_test_double (not Core ML)" in mac.cli("history").stdout
    assert mac.get("/v1/history?engine=coreml").json()["series"] == []


def test_the_report_shows_each_ops_back_end_and_refusal(mac):
    report = mac.cli("profile", EXAMPLE, *FLAGS, "--compute-units", "all", "--detailed").stdout
    assert re.search(
        r"Share +Estimate +Device +Back end +Could run on +Type +Op\n +50.0% +0.500 ms +cpu +bnns +cpu +lstm",
        report,
    )
    assert 'ane refuses it: Unsupported MIL operation "lstm"' in report
    assert "were not timed" in report


def test_core_ml_warms_up_for_longer_by_default(mac, relu):
    with mac.queue_held():
        jobs = [mac.post("/v1/jobs", {"model": {"path": str(path)}}).json(202) for path in (EXAMPLE, relu)]
    assert [job["request"]["warmup_s"] for job in jobs] == [1, 0.2]


def test_an_onnx_file_still_goes_to_onnxruntime(mac, relu):
    assert (
        only_measurement(mac.cli_json("job-list", "profile", relu, *FLAGS)["jobs"][0])["engine"]
        == "onnxruntime"
    )


def test_without_the_frameworks_the_engine_is_refused_with_the_reason(start_daemon, double):
    daemon = start_daemon(environment={"ANEPROF_COREML_DOUBLE": ""})
    assert "only on macOS" in daemon.post_job(EXAMPLE, engine="coreml").problem(422, "engine_unavailable")


@pytest.mark.parametrize(
    ("slow", "launches", "line"),
    [
        (
            ["all", "cpu_only"],
            2,
            r"Quickest: cpu_and_gpu, [\d.]+ times as fast as `all`.*computeUnits = \.cpuAndGPU\.",
        ),
        (["cpu_only", "cpu_and_gpu"], 2, r"Quickest: all, [\d.]+ times as fast as cpu_\w+, the next\."),
        (["all", "cpu_only"], 1, None),
        (["all", "cpu_only", "cpu_and_gpu"], 2, None),
    ],
)
def test_the_report_names_the_quickest_setting_if_it_is_beyond_noise(mac, double, slow, launches, line):
    double.set(milliseconds=dict.fromkeys(slow, 100))
    job = double.profile(mac, EXAMPLE, launches=launches, compute_units=["all", "cpu_only", "cpu_and_gpu"])
    report = mac.cli("jobs", job["id"]).stdout
    assert re.search(line, report) if line else "Quickest" not in report


def test_a_profile_in_which_one_setting_failed_is_not_green(mac, double):
    double.set(faults=[fault("load", "error", "No way.", ["cpu_and_gpu"])])
    flags = ["--engine=coreml", "--launches=1", "--iterations=2", "--warmup-s=0", "--max-size-bytes=1e9"]
    (job,) = mac.cli_json("job-list", "profile", EXAMPLE, *flags, status=1)["jobs"]
    assert (job["state"], by_setting(job)["cpu_only"]["status"]) == ("succeeded", "ok")
    mac.cli("jobs", job["id"], status=1)
    with pytest.warns(aneprof.AneprofWarning, match="The setting cpu_and_gpu failed"):
        result = aneprof.profile(EXAMPLE, url=mac.url, **QUICK | {"engine": "coreml"}, max_size_bytes=1e9)
    assert (result.passed, [gate.name for gate in result.gates]) == (False, ["measured", "max_size_bytes"])
