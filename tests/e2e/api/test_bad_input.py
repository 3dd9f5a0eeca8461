import os

import numpy as np
import pytest
from harness import EXAMPLE, digest_of
from sample_models.model_builders import npy_bytes


@pytest.fixture
def daemon(module_daemon):
    yield module_daemon
    assert module_daemon.get("/v1/jobs").json()["jobs"] == []


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty"),
        (b'{"model": ', "line 1, column 11"),
        (b"{'model': 1}", "line 1, column 2"),
        (b'{"seed": 1, "seed": 2}', '"seed" appears twice'),
        (b'{"seed": "\xff"}', "UTF-8"),
        (b'{"seed": 1e999}', "overflow"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b"[" * 100_000, "--max-json-depth"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_json_is_located(daemon, body, cause):
    assert cause in daemon.post("/v1/jobs", body).problem(400, "invalid_json")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"iteratons": 5}, 'unknown field "iteratons". Did you mean "iterations"?'),
        ({"context": {"sha": "1"}}, '`context` has an unknown field "sha". Choose from: benchmark'),
        ({"launches": 0}, "`launches` must be at least 1, and not 0."),
        ({"launches": 2**64}, "`launches` must be at most 100"),
        ({"launches": 1.5}, "`launches` must be an integer, and not 1.5."),
        ({"launches": "3"}, '`launches` must be an integer, and not "3".'),
        ({"timeout_s": 0}, "`timeout_s` must be more than 0"),
        ({"timeout_s": 3601}, "--max-job-s"),
        ({"launch_timeout_s": 601}, "--max-launch-s"),
        ({"compute_units": ["cpu"]}, '`compute_units[0]` cannot be "cpu". Did you mean "cpu_only"?'),
        ({"compute_units": ["all", "all"]}, '"all" twice'),
        ({"compute_units": []}, "needs at least 1"),
        ({"model": {}}, "`model` needs exactly one of `id` and `path`."),
        ({"model": {"id": "sha256:abc"}}, '`model.id` cannot be "sha256:abc"'),
        ({"inputs": {"mel": {"constant": 1, "range": [0, 1]}}}, "`inputs.mel` needs exactly one of"),
        ({"context": {"commit_time": "yesterday"}}, '"yesterday" is not a time'),
    ],
)
def test_a_request_that_breaks_the_schema_names_the_field(daemon, options, cause):
    assert cause in daemon.post_job(EXAMPLE, **options).problem(400, "invalid_request")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shapes": {"mel": [1, 40, 99]}}, "The shape is [1, 40, 99], but the model takes [1, 40, 100]."),
        ({"inputs": {"mell": {"constant": 1}}}, 'Did you mean "mel"?'),
        ({"inputs": {"mel": {"range": [2, 1]}}}, "lower end"),
        ({"function": "decode"}, 'no function "decode"'),
    ],
)
def test_inputs_that_do_not_suit_the_model_are_refused_before_the_queue(daemon, options, cause):
    assert cause in daemon.post_job(EXAMPLE, **options).problem(422, "invalid_input")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy_bytes(np.zeros((40, 100))), "The shape is [40, 100], but the model takes [1, 40, 100]."),
        (npy_bytes(np.zeros((1, 40, 100)))[:-1], "cut short"),
        (npy_bytes(np.array(["text"])), "<U4"),
        (b"1,2,3", ".npy"),
    ],
    ids=["shape", "cut short", "text", "csv"],
)
def test_an_input_file_that_does_not_suit_the_model_is_refused(daemon, content, cause):
    reply = daemon.post_job(EXAMPLE, inputs={"mel": {"blob": daemon.put_blob(content)}})
    assert cause in reply.problem(422, "invalid_input")


def test_what_a_job_refers_to_must_exist(daemon):
    unknown = digest_of(b"never sent")
    assert unknown in daemon.post("/v1/jobs", {"model": {"id": unknown}}).problem(404, "not_found")
    assert unknown in daemon.post_job(EXAMPLE, inputs={"mel": {"blob": unknown}}).problem(422, "missing_blob")
    assert "onnxruntime" in daemon.post_job(EXAMPLE, engine="onnx").problem(422, "engine_unavailable")


def test_a_path_must_be_absolute_and_lead_to_a_file(daemon, tmp_path):
    assert "does not exist" in daemon.post_job(tmp_path / "gone.mlpackage").problem(422, "invalid_path")
    assert "not an absolute path" in daemon.post_job("~/model.onnx").problem(422, "invalid_path")
    os.mkfifo(tmp_path / "pipe.onnx")
    assert "not a regular file" in daemon.post_job(tmp_path / "pipe.onnx").problem(422, "invalid_path")


@pytest.mark.parametrize("name", ["notes.txt", "model.onnx", "model.mlmodel", "model.mlpackage"])
@pytest.mark.parametrize("content", [b"", b"<html>Sign in to download</html>"])
def test_a_file_that_is_no_model_is_refused_by_name(daemon, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert name in daemon.post_job(tmp_path / name).problem(422, "invalid_model")
    assert name in daemon.post(f"/v1/models?filename={name}", content).problem(422, "invalid_model")


def test_a_model_file_sent_as_json_gets_the_remedy(daemon, relu):
    assert "?filename=" in daemon.post("/v1/models", relu.read_bytes()).problem(400, "invalid_json")


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("/v1/jobs?stat=queued", 'Did you mean "state"?'),
        ("/v1/jobs?state=cancelled", 'Did you mean "canceled"?'),
        ("/v1/jobs?state=queued&state=running", "given twice"),
        ("/v1/jobs?page_size=-1", "at least 0"),
        ("/v1/jobs?page_size=many", "must be an integer"),
        ("/v1/jobs?page_token=made-up", "does not belong"),
        ("/v1/jobs?branch=%ff", "not UTF-8"),
        ("/v1/history?since=2026-02-30", "not a time"),
        ("/v1/history?metric=predict", 'Did you mean "predict_ms"?'),
        ("/v1/blobs/..%2Faneprof.db", "sha256:"),
    ],
)
def test_a_bad_query_names_the_parameter(daemon, target, cause):
    assert cause in daemon.get(target).problem(400, "invalid_request")
