"""The Python client's options and results."""

import dataclasses
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone
from functools import partial
from pathlib import Path

import aneprof
import coremltools as ct
import numpy as np
import pytest
from aneprof._calls import options as _options
from harness import EXAMPLE, QUICK, ROOT, TIMEOUT_S, only_measurement
from python_client import QUICK_PAIRS, assert_shows, converted, raised, user_environment
from sample_models import coreml_models
from sample_models.model_builders import save_onnx

pytestmark = pytest.mark.usefixtures("home")
ON_ANE = ROOT / "examples/ane-check.mlpackage"
HOSTILE = '<img src=x onerror="a()">&\x1b[2J\r\n\x9b\u202e名前'


def test_a_bad_input_or_option_is_named(client, relu):
    for options, cause in [
        ({"inputs": {"x": [0, 1]}}, 'Input "x" is a list'),
        ({"inputs": {"x": np.array([None])}}, 'Input "x" is an array of object'),
        ({"inputs": np.zeros(4)}, "by the names of the inputs"),
        ({"iteration": 3}, "Did you mean iterations="),
        ({"commit": b"3f2a"}, "commit= does not take a bytes"),
    ]:
        with pytest.raises(TypeError, match=cause):
            client.profile(relu, **options)
    for options, cause in [
        ({"inputs": {"x": range(0)}}, 'Input "x": range(0, 0) is empty'),
        ({"inputs": {"x": float("nan")}}, "inputs= takes finite numbers"),
        ({"inputs": {"z": 1}}, 'no input "z"'),
        ({"inputs": {"x": Path("absent.npy")}}, 'Cannot read "absent.npy"'),
        ({"inputs": {"x": "x.npy"}}, "in Python is a Path"),
        ({"launches": 0}, "`launches` must be at least 1"),
        ({"compute_units": "ane"}, "cpu_and_neural_engine"),
    ]:
        assert cause in str(raised(aneprof.RequestError, client.profile, relu, **options))


def test_numpy_scalars_are_options_and_history_takes_one_setting(client, relu):
    job = client.profile(relu, launches=np.int64(1), cold=np.False_, benchmark="scalars").raw
    assert (job["request"]["launches"], job["request"]["cold"]) == (1, False)
    frame = client.history(benchmark="scalars", compute_units=["cpu_only"]).to_pandas()
    assert (len(frame), frame["low"].dtype) == (1, float)
    assert "one setting" in str(
        raised(aneprof.RequestError, client.history, compute_units=["all", "cpu_only"])
    )
    with pytest.raises(TypeError, match="url= takes text"):
        aneprof.history(url=7468)
    with pytest.raises(TypeError, match="min_ane_percent= takes a number"):
        aneprof.assert_on_ane(relu, min_ane_percent="95")


def test_options_reach_the_job(client, home):
    plain = {"priority": "high", "seed": 7, "ops": True, "samples": True, "min_snr_db": 20, "timeout_s": 99}
    plain |= {"engine_options": {"threads": 1}, **QUICK}
    context = {"project": "asr", "benchmark": "b", "branch": "main", "commit": "3f2a", "tags": ["small"]}
    result = client.profile(
        coreml_models.enumerated(home),
        compute_units=list(ct.ComputeUnit),
        shapes={"x": np.array([1, 64])},
        commit_time=datetime(2026, 3, 1, 10, 30, tzinfo=timezone(timedelta(hours=1))),
        function=None,
        **plain,
        **context,
    )
    request = result.raw["request"]
    assert request.items() >= (plain | {"shapes": {"x": [1, 64]}}).items()
    assert request["compute_units"] == ["all", "cpu_and_gpu", "cpu_only", "cpu_and_neural_engine"]
    assert request["context"].items() >= context.items()
    assert datetime.fromisoformat(request["context"]["commit_time"]) == datetime(
        2026, 3, 1, 9, 30, tzinfo=UTC
    )
    measurement = result.measurements["cpu_only"]
    assert (measurement.accuracy.passed, list(measurement.accuracy.snr_db)) == (True, ["y"])
    assert "relu" in [op.type for op in measurement.operations]
    assert_shows(result, "simulated", "It passed", "relu")


def test_every_option_is_one_of_the_apis_and_is_in_the_manual(module_daemon):
    fields = module_daemon.get("/v1/schemas/job-request").json()["properties"]
    known = {*fields, *fields["context"]["properties"], "name"}
    known |= {f"base_{name}" for name in fields["base"]["properties"]}
    kinds = [
        _options.CheckOptions,
        _options.ProfileOptions,
        _options.FallbackOptions,
        _options.CompareOptions,
    ]
    options = {name for kind in kinds for name in kind.__annotations__}
    assert options <= known
    manual = (ROOT / "docs/reference/python.md").read_text()
    queries = {*_options.HistoryOptions.__annotations__, *_options.ChangesOptions.__annotations__}
    assert [name for name in options | queries if f"`{name}`" not in manual] == []


def test_a_profile_is_typed_frozen_and_labelled(client, module_daemon):
    result = client.profile(EXAMPLE, compute_units=ct.ComputeUnit.CPU_ONLY, **QUICK)
    assert result.raw == module_daemon.job(result.job_id)
    assert result.url == f"{module_daemon.url}/#/jobs/{result.job_id}"
    measurement, document = result.measurements["cpu_only"], only_measurement(result.raw)
    assert (measurement.predict_ms, measurement.cold_compile_ms, measurement.ane_percent) == (
        document["predict"]["median_ms"],
        document["cold_compile_ms"],
        None,
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        measurement.predict_ms = 0
    assert_shows(result, "keyword-spotter", "not Core ML's", "onnxruntime", "cpu_only ok", result.url)
    assert f'href="{result.url}"' in result._repr_html_()
    assert repr(result) == str(result)
    # The figure is rounded as the command line's is.
    row = next(line for line in str(result).splitlines() if "cpu_only" in line)
    assert " ".join(row.split()[2:4]) in module_daemon.cli("jobs", result.job_id).stdout


def edit_every_object(value, edit):
    if isinstance(value, list):
        return [edit_every_object(item, edit) for item in value]
    if isinstance(value, dict):
        return edit({name: edit_every_object(item, edit) for name, item in value.items()})
    return value


def four_results(client, model, **options):
    return [
        client.profile(model, ops=True, accuracy=True, **QUICK, **options),
        client.fallback(model, ops=True, chip="m4", name=options.get("name")),
        client.compare(model, model, **QUICK_PAIRS, **options),
        client.history(**options),
    ]


def test_fields_of_a_later_version_are_kept_in_raw(relay):
    def extend(one):
        is_record = one.keys() & {"id", "name", "code", "status", "source", "metric", "job", "verdict"}
        return one | {"later": {"x": 1}} if is_record else one

    relay.edit = lambda call, document: edit_every_object(document, extend)
    profile, fallback, comparison, history = four_results(relay.client, EXAMPLE)
    parts = [profile, profile.measurements["cpu_only"], fallback, fallback.reasons[0], fallback.operations[0]]
    for part in [*parts, comparison.metrics[0], history.series[0]]:
        assert (part.raw["later"], hasattr(part, "later")) == ({"x": 1}, False)


def test_the_test_doubles_figures_are_labelled(relay):
    def as_the_doubles(one):
        changes = {"test_double": True, "source": "measured", "engine": "coreml"}
        if "points" in one:
            changes["engine"] = "coreml_test_double"
        return one | {name: value for name, value in changes.items() if name in one}

    relay.edit = lambda call, document: edit_every_object(document, as_the_doubles)
    results = four_results(relay.client, EXAMPLE)
    for result in results:
        assert_shows(result, "TEST DOUBLE")
        assert "not Core ML's" not in str(result)
    with pytest.raises(AssertionError, match=r"^keyword-spotter \(test double\)"):
        aneprof.assert_on_ane(results[1])


def test_users_text_stays_text(client):
    results = four_results(client, EXAMPLE, name=HOSTILE, project=HOSTILE)
    assert results[0].model.name == results[3].series[0].project == HOSTILE
    spelled_out = r'<img src=x onerror="a()">&\x1b[2J\r\n\x9b\u202e名前'
    for result in results:
        assert_shows(result, spelled_out)
        assert str(result).replace("\n", "").isprintable()
        assert "<img" not in result._repr_html_()
    with pytest.raises(AssertionError) as caught:
        aneprof.assert_on_ane(results[1])
    assert str(caught.value).replace("\n", "").isprintable()
    assert spelled_out in str(raised(aneprof.RequestError, client.profile, HOSTILE))


def test_a_prediction_is_the_daemons_and_waits_for_no_job(daemon):
    with daemon.queue_held():
        result = aneprof.fallback(
            EXAMPLE, url=daemon.url, chip="m1", ops=True, compute_units="cpu_and_neural_engine"
        )
    assert result.raw == daemon.predict(EXAMPLE, chip="m1", ops=True)
    assert (result.source, result.chip, result.url, daemon.jobs()) == ("predicted", "m1", None, [])
    assert (result.reasons[0].code, result.reasons[0].op_types) == ("unsupported_op", {"lstm": 1})
    assert_shows(result, "Predicted for an M1", "not measured")
    assert "one chip" in str(raised(aneprof.RequestError, aneprof.fallback, EXAMPLE, chip="all"))


@pytest.mark.parametrize("route", [{}, {"chip": "m4"}, {"commit": "3f2a"}], ids=str)
def test_a_prediction_refuses_what_only_a_measurement_can_use(client, route):
    for name, value in {
        "inputs": {"x": np.zeros(4)},
        "engine_options": {"threads": 1},
        "on": {"chip": "m4"},
        "compute_units": ct.ComputeUnit.ALL,
    }.items():
        for call in (client.fallback, partial(aneprof.assert_on_ane, url=client.url)):
            message = str(raised(aneprof.RequestError, call, EXAMPLE, **route, **{name: value}))
            assert (f"{name}=" in message, "predicted" in message) == (True, True)


def test_a_prediction_is_filed_as_a_job_if_it_has_a_jobs_options(client, module_daemon):
    result = client.fallback(EXAMPLE, commit="3f2a", priority="high")
    job = module_daemon.job(result.job_id)
    assert (result.source, job["request"]["context"]["commit"], job["request"]["priority"]) == (
        "predicted",
        "3f2a",
        "high",
    )
    error = raised(aneprof.RequestError, client.fallback, EXAMPLE, chip="m4", project="asr", timeout_s=5)
    assert "no use for timeout_s=, project=" in str(error)


def test_fallback_is_a_job_only_with_a_neural_engine_a_whole_model_and_no_chip(relay, home):
    devices = ["cpu", "gpu"]

    def as_a_mac(call, document):
        core_ml = {"name": "coreml", "available": True, "devices": devices, "formats": ["mlpackage"]}
        if call.path != "/v1/machines":
            return document
        return {"machines": [machine | {"engines": [core_ml]} for machine in document["machines"]]}

    relay.edit = as_a_mac
    weightless = shutil.copytree(EXAMPLE, home / "graph.mlpackage", ignore=shutil.ignore_patterns("*.bin"))
    assert relay.client.fallback(EXAMPLE).job_id is None
    devices.append("ane")
    assert relay.client.fallback(EXAMPLE, chip="m2").job_id is None
    assert relay.client.fallback(weightless).job_id is None
    result = relay.client.fallback(EXAMPLE, commit="3f2a", compute_units=ct.ComputeUnit.CPU_AND_NE)
    (job,) = relay.behind.jobs(kind="fallback", commit="3f2a")
    assert (result.url, result.raw) == (f"{relay.url}/#/jobs/{job['id']}", job["result"]["fallback"])
    measured = dataclasses.replace(result, source="measured")
    assert_shows(measured, "Measured: as Core ML placed it", result.url)
    # The daemon knows better than this client that it can only predict.
    error = raised(aneprof.RequestError, relay.client.fallback, EXAMPLE, compute_units="all")
    assert error.code == "compute_units_unavailable"


def test_a_regression_is_a_verdict(faulty_daemon, worker, home):
    worker.script_times(old=[10, 10.1, 9.9, 10] * 2, new=[12, 12, 12, 12.1] * 2)
    result = aneprof.compare(
        save_onnx(home / "a.onnx"),
        save_onnx(home / "new.onnx", "Tanh"),
        url=faulty_daemon.url,
        base_name="old",
        base_engine="onnxruntime",
        base_compute_units=ct.ComputeUnit.CPU_ONLY,
        compute_units="cpu_only",
        floors={"predict_ms": {"percent": 5}},
        gates=["predict_ms"],
        **QUICK_PAIRS | {"pairs": 4},
    )
    (gate,) = [one for one in result.metrics if one.gated]
    assert (result.verdict, gate.metric, gate.raw["floor_percent"]) == ("regressed", "predict_ms", 5)
    assert 1.15 < gate.ci95[0] < gate.ratio < gate.ci95[1] < 1.25
    assert result.raw["request"]["base"]["compute_units"] == ["cpu_only"]
    assert_shows(result, "new against old: regressed", "9.98 ms 12.0 ms +20.3%", "not Core ML's", result.url)


def test_a_jobs_warnings_are_in_its_result_and_are_raised_at_the_callers_line(client, relu):
    unused = "`budget_s` was not used. `iterations` takes its place."
    with pytest.warns(aneprof.AneprofWarning) as caught:
        results = [
            client.profile(relu, budget_s=9, project="warned", **QUICK),
            aneprof.compare(relu, relu, url=client.url, budget_s=9, **QUICK_PAIRS),
        ]
    assert [(str(one.message), one.filename) for one in caught] == [(unused, __file__)] * 2
    for result in results:
        assert result.warnings[0] == unused
        assert_shows(result, f"Warning: {unused}")


def test_an_option_that_the_engine_cannot_honour_is_warned_of(iree, home):
    (home / "same.mlir").write_text(
        "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }"
    )
    with pytest.warns(aneprof.AneprofWarning, match="the iree engine lists no ops"):
        aneprof.profile(home / "same.mlir", url=iree.url, ops=True, **QUICK | {"engine": "iree"})


def test_the_first_record_of_a_commit_stands_unless_it_is_replaced(client, relu, home):
    place = {"benchmark": "recorded", "branch": "main", "commit": "3f2a", **QUICK}
    other = save_onnx(home / "other.onnx", "Tanh")
    assert client.profile(relu, **place).recorded
    with pytest.warns(aneprof.AneprofWarning, match="Another model is recorded"):
        assert not client.profile(other, **place).recorded
    assert client.profile(other, replace=True, **place).recorded


def test_changes_are_listed_and_a_filter_that_matches_nothing_raises(daemon):
    def point(day):
        context = {"benchmark": "encoder", "commit": f"c{day}", "commit_time": f"2026-03-{day:02}"}
        return {"context": context, "predict_ms": (5 if day < 9 else 8) + day % 2 / 100}

    daemon.import_results([point(day) for day in range(1, 17)]).json(201)
    result = aneprof.changes(url=daemon.url, benchmark="encoder")
    assert [(one.series.benchmark, one.change_point.commit) for one in result.changes] == [("encoder", "c9")]
    assert_shows(result, "predict_ms default/encoder", "worse")
    assert aneprof.changes(url=daemon.url, since=date(2026, 3, 12)).changes == ()
    error = raised(aneprof.RequestError, aneprof.changes, url=daemon.url, benchmark="encodr")
    assert (error.code, 'Did you mean "encoder"?' in str(error)) == ("not_found", True)


def test_history_follows_every_page_into_pandas(daemon):
    def point(benchmark, day, value):
        context = {"benchmark": benchmark, "commit": f"c{day}", "commit_time": f"2026-03-{day:02}"}
        return {"context": context, "predict_ms": value, "shapes": {"x": [1, 2]}}

    stepped = [point("stepped", day, (5 if day < 9 else 8) + day % 2 / 100) for day in range(1, 17)]
    daemon.import_results([point(f"b{number}", 1, 1) for number in range(120)] + stepped).json(201)
    client = aneprof.Client(daemon.url)
    history = client.history()
    frame = history.to_pandas()
    assert (len(history.series), len(frame), frame.groupby(["benchmark", "shapes"]).ngroups) == (
        121,
        136,
        121,
    )
    last = frame.iloc[-1]
    assert (last["commit"], last["value"], last["time"]) == ("c16", 8, datetime(2026, 3, 16, tzinfo=UTC))
    assert [(one.commit, one.is_worse) for one in history.series[-1].change_points] == [("c9", True)]
    assert_shows(history, "unknown (not Core ML, imported)", "c9", "worse", "x=1x2")
    late = client.history(
        benchmark="stepped", since=date(2026, 3, 14), until=datetime(2026, 3, 16, tzinfo=UTC)
    )
    assert list(late.to_pandas()["commit"]) == ["c14", "c15"]
    nothing = client.history(metric="size_bytes")
    assert (len(nothing.to_pandas()), list(nothing.to_pandas())) == (0, list(frame))
    assert_shows(nothing, "No point")


def test_a_model_or_a_name_narrows_the_history_and_a_reader_may_ask(daemon):
    client = aneprof.Client(daemon.url, token=daemon.token)
    first, second = (
        client.profile(model, name="enc", benchmark="enc", **QUICK) for model in (EXAMPLE, converted())
    )
    imported = {"model": {"id": first.model.id, "name": "other"}, "engine": "coreml", "predict_ms": 1}
    (job,) = daemon.import_results(imported).json(201)["jobs"]
    reader = aneprof.Client(daemon.url, token=daemon.user("viewer", "read").token)
    assert list(reader.history(name="enc").to_pandas()["job"]) == [first.job_id, second.job_id]
    history = reader.history(EXAMPLE)
    assert history.to_pandas()[["job", "imported"]].to_numpy().tolist() == [
        [first.job_id, False],
        [job["id"], True],
    ]
    assert_shows(history, "onnxruntime (not Core ML)", "coreml (imported)")
    assert "use name=" in str(raised(aneprof.RequestError, reader.history, "enc"))


def test_the_assertion_fails_a_projects_own_suite_and_says_what_to_do(module_daemon, home):
    (home / "test_models.py").write_text(
        "import aneprof\n"
        f"def test_convolutions(): aneprof.assert_on_ane({str(ON_ANE)!r}, min_ane_percent=50, chip='m4')\n"
        f"def test_spotter(): aneprof.assert_on_ane({str(EXAMPLE)!r}, min_ane_percent=95, chip='m4')\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=home,
        env=user_environment(module_daemon.url) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )
    for phrase in [
        "1 failed, 1 passed",
        "keyword-spotter (predicted) has 0.0% of its ops on the ANE, and needs 95%.",
        'unsupported_op: Unsupported MIL operation "lstm"',
        "Ops: lstm_cast_fp16_0",
        "Fix: Unroll",
    ]:
        assert phrase in done.stdout
    assert "_assertion.py" not in done.stdout


def test_the_assertions_limits(client):
    result = client.fallback(EXAMPLE, chip="m4")
    assert aneprof.assert_on_ane(result, max_cpu_ops=result.cpu_ops) is result
    with pytest.raises(AssertionError, match="12 of its ops on the CPU, and may have 11"):
        aneprof.assert_on_ane(result, max_cpu_ops=11)
    with pytest.raises(AssertionError, match=r">99.9% of its ops on the ANE, and needs 100%"):
        aneprof.assert_on_ane(dataclasses.replace(result, ane_percent=99.99, ane_cost_percent=100))
    with pytest.raises(TypeError, match="give chip to fallback"):
        aneprof.assert_on_ane(result, chip="m1")
    with pytest.raises(TypeError, match="give url to fallback"):
        aneprof.assert_on_ane(result, url=client.url)
    assert "count" in str(raised(aneprof.RequestError, aneprof.assert_on_ane, result, max_cpu_ops=np.nan))
    assert "0 to 100" in str(raised(aneprof.RequestError, aneprof.assert_on_ane, result, min_ane_percent=-1))
