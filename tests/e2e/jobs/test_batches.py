"""Jobs that are queued and judged together, over HTTP."""

import pytest
from harness import QUICK, WAIT
from project import actions_of
from sample_models.model_builders import save_onnx


def job_on(path, **options):
    return QUICK | {"model": {"path": str(path)}, "cold": False} | options


def test_a_batch_survives_a_crash_and_a_retry_makes_no_other(daemon, relu, tmp_path):
    request = {
        "jobs": [job_on(relu), job_on(tmp_path / "gone.onnx"), job_on(relu, context={"project": "own"})],
        "context": {"project": "asr"},
    }
    key = {"Idempotency-Key": "k"}
    with daemon.queue_held():
        reply = daemon.post("/v1/batches", request, key)
        assert reply.json(202)["state"] == "queued"
        assert daemon.get(reply.headers["Location"] + "/report?format=markdown").body.startswith(
            b"## aneprof: not finished"
        )
        daemon.kill()
    daemon.start()
    batch = daemon.post("/v1/batches", request, key | WAIT).json()
    assert batch == daemon.get(reply.headers["Location"]).json()
    assert [entry["action"] for entry in batch["entries"]] == ["submitted", "refused", "submitted"]
    assert [(job["state"], job["request"]["context"]["project"]) for job in batch["jobs"]] == [
        ("succeeded", "asr"),
        ("succeeded", "own"),
    ]
    assert len(daemon.get("/v1/jobs").json()["jobs"]) == 2
    daemon.post("/v1/batches", request | {"context": {}}, key).problem(422, "idempotency_conflict")
    daemon.get("/v1/batches/none", WAIT).problem(404, "not_found")


def test_a_batch_that_does_not_fit_in_the_queue_adds_nothing(start_daemon, relu):
    daemon = start_daemon("--max-queued-jobs", 2)
    daemon.post("/v1/batches", {"jobs": [job_on(relu)] * 3}).problem(429, "queue_full")
    daemon.post("/v1/batches", {"jobs": []}).problem(400, "invalid_request")
    assert daemon.get("/v1/jobs").json()["jobs"] == []
    daemon.post("/v1/batches", {"jobs": [job_on(relu)] * 2}, WAIT).json()


def test_its_comparisons_are_corrected_for_their_number(faulty_daemon, worker, tmp_path):
    base, new = save_onnx(tmp_path / "base.onnx"), save_onnx(tmp_path / "new.onnx", "Tanh")
    comparison = job_on(new, kind="compare", base={"path": str(base)}, pairs=3)

    def p_values(count):
        worker.script_times(base=[10] * 3 * count, new=[10, 10.1, 10.2] * count)
        jobs = faulty_daemon.post("/v1/batches", {"jobs": [comparison] * count}, WAIT).json()["jobs"]
        return [job["result"]["comparisons"][0]["p_value"] for job in jobs]

    (alone,) = p_values(1)
    assert 0 < alone < 0.5
    assert p_values(2) == pytest.approx([2 * alone] * 2)


@pytest.mark.parametrize(("gates", "verdict"), [(["predict_ms"], "regressed"), ([], None)])
def test_a_benchmark_without_gates_has_no_say(faulty_daemon, worker, relu, tmp_path, gates, verdict):
    worker.script_times(relu=[10, 10.1] * 4, new=[20] * 8)
    job = job_on(
        save_onnx(tmp_path / "new.onnx", "Tanh"),
        kind="compare",
        base={"path": str(relu)},
        pairs=4,
        gates=gates,
    )
    assert faulty_daemon.post("/v1/batches", {"jobs": [job]}, WAIT).json()["verdict"] == verdict


def test_an_imported_result_is_no_base(daemon, relu):
    daemon.import_results({"context": {"benchmark": "relu", "commit": "c1"}, "predict_ms": 1}).json(201)
    batch = daemon.post("/v1/batches", {"jobs": [job_on(relu)], "base_commits": ["c1"]}, WAIT).json()
    assert actions_of(batch) == {"relu": "no_base"}
