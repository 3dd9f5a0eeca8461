"""Whatever is asked for is done, refused, or named in a warning."""

import pytest
from harness import EXAMPLE, QUICK_FLAGS, WAIT, only_measurement
from sample_models import coreml_models

SET_BY_THE_CLIENT = {"kind", "model", "base", "context"}
# Every kind of job honours these, or refuses them where they cannot apply.
ALWAYS_HONOURED = {
    *("engine", "compute_units", "function", "shapes", "inputs", "seed", "engine_options", "ops", "on"),
    *("timeout_s", "launch_timeout_s", "plan_timeout_s", "priority", "submitter", "supersede", "accepted_by"),
}
# By field: a value, and what a profile, a comparison and a predicted fallback do with it.
FIELDS = {
    "pairs": (2, "warned used warned"),
    "interleave": (False, "warned used warned"),
    "floors": ({"predict_ms": {"percent": 5}}, "refused used refused"),
    "gates": (["size_bytes"], "refused used refused"),
    "accept": (["predict_ms"], "warned used warned"),
    "family_size": (2, "warned used warned"),
    "replace": (True, "warned warned warned"),
    "chip": ("m1", "warned warned used"),
    "os": ("ios18", "warned warned used"),
    "simulate": (True, "used used warned"),
    "only": (["float16"], "warned warned warned"),
    "skip": (["float16"], "warned warned warned"),
    "allow": (["cut_tail"], "warned warned warned"),
    "min_os": ("ios18", "warned warned warned"),
    "more_shapes": ([{"mel": [1, 40, 100]}], "warned warned warned"),
    "launches": (2, "used warned warned"),
    "iterations": (3, "used used warned"),
    "warmup_iterations": (1, "used used warned"),
    "warmup_s": (0.01, "used used warned"),
    "budget_s": (0.01, "warned warned warned"),
    "cooldown_s": (5, "warned warned warned"),
    "cold": (True, "used refused warned"),
    "detailed": (True, "warned warned warned"),
    "samples": (True, "used used warned"),
    "accuracy": (True, "used used refused"),
    "min_snr_db": (10, "used used refused"),
    "reference": ({"self": True}, "used used refused"),
    "dataset": ([{}], "used used refused"),
    "pairs_budget_s": (5, "warned warned warned"),
    "upper_bound": (True, "warned warned warned"),
    "max_predict_ms": (1000, "used used refused"),
    "max_cold_compile_ms": (1000, "used used refused"),
    "max_peak_memory_bytes": (1e9, "used used refused"),
    "max_size_bytes": (1e9, "used used refused"),
    "min_ane_percent": (1, "used used refused"),
    "save_outputs": (True, "used refused refused"),
    "same_push": (True, "warned warned warned"),
}


def test_every_field_of_a_request_is_accounted_for(module_daemon):
    fields = module_daemon.get("/v1/schemas/job-request").json()["properties"]
    assert set(fields) == SET_BY_THE_CLIENT | ALWAYS_HONOURED | set(FIELDS)


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_is_used_refused_or_named(module_daemon, field):
    value, expected = FIELDS[field]
    model = {"id": module_daemon.add_model(EXAMPLE)["id"]}
    timed = {"engine": "onnxruntime", "iterations": 2, "warmup_s": 0}
    outcomes = []
    for kind in (
        timed | {"launches": 1},
        timed | {"kind": "compare", "base": model, "pairs": 2},
        {"kind": "fallback"},
    ):
        reply = module_daemon.post("/v1/jobs", kind | {"model": model, field: value})
        if reply.status == 400:
            outcomes.append(
                "refused" if f"`{field}`" in reply.problem(400, "invalid_request") else "unexplained"
            )
            continue
        job = reply.json(reply.status)
        module_daemon.post(f"/v1/jobs/{job['id']}/cancel")
        outcomes.append(
            "warned" if any(f"`{field}`" in one["message"] for one in job.get("warnings", [])) else "used"
        )
    assert outcomes == expected.split()


def test_the_report_shows_the_warning(module_daemon, relu):
    report = module_daemon.cli("profile", relu, *QUICK_FLAGS, "--budget-s", "9").stdout
    assert "Warning: `budget_s` was not used. `iterations` takes its place." in report


def test_a_prediction_refuses_wrong_shapes_and_other_compute_units(module_daemon):
    request = {"kind": "fallback", "model": {"path": str(EXAMPLE)}, "shapes": {"audio": [1, 8]}}
    assert "no input" in module_daemon.post("/v1/jobs", request, WAIT).problem(422, "invalid_input")
    for more in ([], ["--chip", "all"]):
        refusal = module_daemon.cli(
            "fallback", EXAMPLE, "--predict", "--units", "all", *more, status=2
        ).stderr
        assert "Only cpu_and_neural_engine can be predicted" in refusal


def test_an_engine_that_lists_no_ops_says_so(iree, relu):
    warnings = only_measurement(iree.profile(relu, engine="iree", ops=True))["warnings"]
    assert any("the iree engine lists no ops" in warning["message"] for warning in warnings)


def test_fallback_names_the_function_that_it_covers(module_daemon, tmp_path):
    path = coreml_models.multifunction(tmp_path)
    model = module_daemon.add_model(path)
    (other,) = {function["name"] for function in model["functions"]} - {model["default_function"]}
    fallback = module_daemon.predict(path)
    assert (fallback["function"], fallback["other_functions"]) == (model["default_function"], [other])
    for chip in ("m4", "all"):
        report = module_daemon.cli("fallback", path, "--chip", chip).stdout
        assert f"function {model['default_function']}" in report
        assert f"also has {other}" in report


def test_a_gate_of_fallback_covers_every_function(module_daemon, shared):
    path = shared / "cases/other/three-functions.mlpackage"
    most = module_daemon.predict(path)["counts"]["cpu"]
    gate = ["fallback", path, "--predict", "--max-cpu-ops", most]
    assert "function prefill" in module_daemon.cli(*gate, status=3).stderr
    module_daemon.cli(*gate, "--function", module_daemon.add_model(path)["default_function"])


@pytest.mark.parametrize(
    "flag", ["--pairs=4", "--units=all", "--shape=x=1", "--threads=2", "--base-threads=2", "--project=a"]
)
def test_stored_jobs_refuse_the_flags_that_are_for_models(module_daemon, relu, flag):
    job = module_daemon.profile(relu)["id"]
    assert "compared as they ran" in module_daemon.cli("compare", job, job, flag, status=2).stderr


def test_changes_of_a_name_that_does_not_exist_are_no_good_news(daemon, relu):
    daemon.profile(relu, context={"project": "asr", "benchmark": "encoder"})
    daemon.profile(relu, context={"project": "tts", "benchmark": "vocoder"})
    assert 'Did you mean "encoder"?' in daemon.cli("changes", "--benchmark", "encodr", status=2).stderr
    assert "all of those" in daemon.cli("changes", "--benchmark=encoder", "--project=tts", status=2).stderr
    assert "branch" in daemon.get("/v1/changes?branch=mian").json()["unmatched"]
    assert "No change point" in daemon.cli("changes", "--benchmark", "encoder").stdout
