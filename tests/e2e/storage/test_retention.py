"""What clean-up removes, what it must not, and what an admin can delete."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import numpy as np
import pytest
from harness import EXAMPLE, QUICK, QUICK_FLAGS, WAIT, digest_of, only_measurement
from sample_models.model_builders import npy_bytes, padded_onnx, save_onnx

ON_REQUEST = ["--clean-up-interval-s", 0, "--keep-unused-s", 0]
NO_MODELS = [*ON_REQUEST, "--keep-models-days", 0]


@pytest.fixture
def new_model(relu):
    numbers = count()

    def save(padding=0):
        path = relu.with_name(f"m{next(numbers)}.onnx")
        path.write_bytes(padded_onnx(relu, path.name, padding))
        return path

    return save


def clean_up(daemon):
    return daemon.post("/v1/clean-up").json()


def are_stored(daemon, paths):
    ids = [digest_of(path.read_bytes()) for path in paths]
    described = [daemon.get(f"/v1/models/{one}").status == 200 for one in ids]
    assert described == [one in daemon.stored_files() for one in ids]
    return described


def test_by_default_nothing_new_is_removed(daemon, relu):
    daemon.profile(relu)
    daemon.put_blob(b"about to be named")
    assert set(clean_up(daemon).values()) == {0}


def test_an_old_model_goes_and_its_job_and_history_stay(start_daemon):
    daemon = start_daemon(*NO_MODELS)
    job = daemon.profile(EXAMPLE)
    history = daemon.history()
    assert daemon.cli("clean-up").stdout.startswith("Removed 1 model, 3 files (")
    assert daemon.stored_files() == []
    assert (daemon.job(job["id"]), daemon.history()) == (job, history)
    daemon.post("/v1/jobs", {"model": {"id": job["model"]["id"]}}).problem(404, "not_found")
    daemon.cli("profile", EXAMPLE, *QUICK_FLAGS)


def test_over_the_size_the_least_recently_used_go(start_daemon, new_model):
    daemon = start_daemon(*ON_REQUEST, "--keep-models-bytes", "250kB")
    models = [new_model(100_000) for _ in range(4)]
    for model in models:
        daemon.add_model(model)
    daemon.profile(models[0])
    assert clean_up(daemon)["models"] == 2
    assert are_stored(daemon, models) == [True, False, False, True]


def test_what_a_queued_job_needs_stays(start_daemon, new_model):
    daemon = start_daemon(*NO_MODELS)
    base, candidate, unused = new_model(), new_model(), new_model()
    inputs = {"x": {"blob": daemon.put_blob(npy_bytes(np.ones((1, 4), np.float32)))}}
    with daemon.queue_held():
        job_id = daemon.submit(candidate, kind="compare", base={"path": str(base)}, pairs=4, inputs=inputs)
        daemon.add_model(unused)
        clean_up(daemon)
        assert are_stored(daemon, [base, candidate, unused]) == [True, True, False]
        assert "Cancel" in daemon.delete(f"/v1/models/{digest_of(base.read_bytes())}").problem(
            409, "conflict"
        )
        assert "Cancel" in daemon.delete(f"/v1/jobs/{job_id}").problem(409, "conflict")
    assert daemon.wait(job_id)["state"] == "succeeded"


def test_the_latest_commits_on_main_keep_their_models(start_daemon, new_model):
    daemon = start_daemon(*NO_MODELS, "--keep-main-commits", 2)
    runs = [("main", "a", 3), ("main", "a", 1), ("main", "a", 2), ("topic", "a", 4), ("master", "b", 1)]
    models = [new_model() for _ in runs]
    for model, (branch, benchmark, day) in zip(models, runs, strict=True):
        context = {"branch": branch, "benchmark": benchmark, "commit": f"c{day}"}
        daemon.profile(model, context=context | {"commit_time": f"2026-01-0{day}T00:00:00Z"})
    clean_up(daemon)
    assert are_stored(daemon, models) == [True, False, True, False, True]


def test_a_file_that_two_models_share_stays_for_the_other(start_daemon, tmp_path):
    daemon = start_daemon(*ON_REQUEST)
    twin = shutil.copytree(EXAMPLE, tmp_path / "twin.mlpackage")
    (twin / "notes.txt").write_text("another")
    kept, gone = daemon.add_model(EXAMPLE)["id"], daemon.add_model(twin)["id"]
    assert daemon.cli("delete", gone).stdout == f"Deleted {gone}.\n"
    assert len(daemon.stored_files()) == 3
    assert daemon.post("/v1/jobs", {"model": {"id": kept}} | QUICK, WAIT).json()["state"] == "succeeded"
    assert "no model" in daemon.cli("delete", gone, status=2).stderr


@pytest.mark.parametrize("flag", ["--keep-details-days", "--keep-details-bytes"])
def test_details_go_and_summaries_stay(start_daemon, relu, flag):
    daemon = start_daemon(*ON_REQUEST, flag, 0)
    job = daemon.profile(relu, launches=3)
    target = f"/v1/jobs/{job['id']}"
    assert only_measurement(daemon.get(f"{target}?samples=true").json())["launches"][-1]["predict_ms"]
    history, compared = daemon.history(), daemon.get(f"/v1/compare?base={job['id']}&candidate={job['id']}")
    assert clean_up(daemon)["job_details"] == 1

    assert daemon.get(f"{target}?samples=true&ops=true").json() == job | {"details_removed": True}
    assert (daemon.history(), list(daemon.events(job["id"]))) == (history, [])
    assert daemon.get(f"/v1/compare?base={job['id']}&candidate={job['id']}").json() == compared.json()
    assert "no longer kept" in daemon.cli("jobs", job["id"], "--ops").stdout
    for report_format in daemon.report_formats():
        assert daemon.get(f"{target}/report?format={report_format}&ops=true").status == 200


def test_a_deleted_job_takes_its_points_and_leaves_its_batch_readable(daemon, relu, tmp_path):
    models = [relu, save_onnx(tmp_path / "tanh.onnx", "Tanh")]
    jobs = [{"model": {"path": str(path)}} | QUICK for path in models]
    batch = daemon.post("/v1/batches", {"jobs": jobs}, WAIT).json()
    daemon.cli("delete", batch["jobs"][0]["id"])
    assert [series["benchmark"] for series in daemon.history()] == ["tanh"]
    assert "deleted" in daemon.get(f"/v1/batches/{batch['id']}/report").body.decode()


def test_clean_up_never_takes_a_model_from_a_submission_under_way(start_daemon):
    daemon = start_daemon("--keep-unused-s", 0, "--keep-models-days", 0, "--clean-up-interval-s", 0.001)
    with ThreadPoolExecutor(2) as clients:
        jobs = list(clients.map(lambda _: daemon.profile(EXAMPLE, cold=False), range(12)))
    assert {job["state"] for job in jobs} == {"succeeded"}
    clean_up(daemon)
    assert "Clean-up removed models=1" in daemon.log.read_text()


def test_a_file_that_a_client_has_just_asked_for_stays(start_daemon):
    daemon = start_daemon("--clean-up-interval-s", 0, "--keep-models-days", 0)
    asked, forgotten = daemon.put_blob(b"asked"), daemon.put_blob(b"forgotten")
    daemon.age_files()
    daemon.restart()
    daemon.request("HEAD", f"/v1/blobs/{asked}")
    clean_up(daemon)
    assert [daemon.get(f"/v1/blobs/{one}").status for one in (asked, forgotten)] == [200, 404]


def test_a_backup_does_not_make_clean_up_take_models_whose_files_it_cannot_free(start_daemon, tmp_path):
    daemon = start_daemon("--clean-up-interval-s", 0, "--keep-models-bytes", 0)
    model = daemon.add_model(EXAMPLE)
    daemon.stop()
    daemon.change_database("UPDATE models SET used_at = 0")
    daemon.start()
    daemon.cli("backup", tmp_path / "backup")
    assert clean_up(daemon)["models"] == 0
    daemon.age_files()
    daemon.restart()
    assert clean_up(daemon)["models"] == 1
    assert f"{model['id']} was removed" in daemon.log.read_text()


def test_the_log_is_bounded_by_size_and_age(start_daemon, tmp_path):
    log = tmp_path / "logs/aneprofd.log"
    daemon = start_daemon("--log-file", log, "--keep-logs-bytes", 4000)
    for _ in range(100):
        daemon.get("/v1/queue")
    assert 3000 < sum(file.stat().st_size for file in log.parent.iterdir()) <= 4100
    oldest = log.with_name("aneprofd.3.log")
    os.utime(oldest, (0, 0))
    clean_up(daemon)
    assert not oldest.exists() or oldest.stat().st_mtime > 0


def test_a_daemon_with_default_settings_keeps_what_the_lab_was_set_up_to_keep(start_daemon, relu):
    def models_removed_with(*flags):
        daemon.stop()
        daemon.command = [*usual, *flags]
        daemon.start()
        return clean_up(daemon)["models"]

    daemon = start_daemon(*ON_REQUEST)
    usual = daemon.command
    daemon.add_model(relu)
    daemon.stop()
    daemon.change_database("UPDATE models SET used_at = 1")
    daemon.age_files()
    assert [models_removed_with("--keep-models-days=50000"), models_removed_with()] == [0, 0]
    assert models_removed_with("--keep-models-days=30") == 1
    # A setting that keeps less than the default is not taken over.
    models_removed_with("--keep-models-days=0")
    daemon.add_model(relu)
    assert models_removed_with() == 0
