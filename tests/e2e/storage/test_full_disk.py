import os
import shutil

import pytest
from harness import EXAMPLE, QUICK_FLAGS, digest_of
from sample_models.model_builders import files_of, padded_onnx
from stored_data import assert_database_is_sound, assert_files_are_sound

# A fleet's machine with a full disk is in test_fleet.py.
pytestmark = pytest.mark.usefixtures("sqlite")


@pytest.fixture
def daemon(start_daemon, disk, worker):
    daemon = start_daemon("--worker", worker.path, environment=disk.environment)
    yield daemon
    daemon.stop()
    assert_database_is_sound(daemon.data)
    assert_files_are_sound(daemon.data)
    assert list((daemon.data / "scratch").iterdir()) == []


def test_a_disk_that_fills_during_an_upload_harms_nothing(daemon, disk, relu):
    job, blobs = daemon.profile(relu), files_of(daemon.data / "blobs")
    content = padded_onnx(relu, "large", 20_000_000)
    with daemon.raw_socket() as connection:
        head = f"POST /v1/models?filename=m.onnx HTTP/1.1\r\nContent-Length: {len(content)}\r\n\r\n"
        connection.sendall(head.encode() + content[:10_000_000])
        with disk.full_for(daemon.data):
            connection.sendall(content[10_000_000:])
            assert "room" in daemon.reply_on(connection).problem(507, "disk_full")
            assert "room" in daemon.cli("profile", EXAMPLE, *QUICK_FLAGS, status=1).stderr
            assert daemon.job(job["id"]) == job
    assert files_of(daemon.data / "blobs") == blobs
    assert daemon.upload(content).status == 201


def test_a_disk_that_fills_during_a_commit_keeps_half_of_nothing(daemon, disk, relu):
    job, history = daemon.profile(relu), daemon.history()
    with disk.full_for(daemon.data / "aneprof.db"):
        for reply in [
            daemon.post_job(relu),
            daemon.post_job(EXAMPLE),
            daemon.import_results({"launches": [{"predict_ms": [1]}]}),
            daemon.post("/v1/tokens", {"name": "ci"}),
            daemon.delete(f"/v1/jobs/{job['id']}"),
        ]:
            assert "once there is room" in reply.problem(507, "disk_full")
        assert ([one["id"] for one in daemon.holding(None).jobs()], daemon.history()) == (
            [job["id"]],
            history,
        )
    assert daemon.profile(EXAMPLE)["state"] == "succeeded"


def test_a_result_waits_for_room_and_is_not_measured_again(daemon, disk, worker, relu):
    os.mkfifo(worker.folder / "gate")
    worker.before("plan", 'echo >"$folder/gate"; read -r _ <"$folder/gate"')
    job_id = daemon.submit(relu)
    (worker.folder / "gate").read_text()
    with disk.full_for(daemon.data / "aneprof.db"):
        (worker.folder / "gate").write_text("\n")
        assert daemon.get(f"/v1/jobs/{job_id}", {"Prefer": "wait=2"}).json()["state"] == "running"
    job = daemon.wait(job_id)
    assert (job["state"], job["attempt"]) == ("succeeded", 1)


def test_queued_jobs_wait_for_room_rather_than_fail(daemon, disk, relu):
    daemon.post("/v1/queue/pause").json()
    ids = [daemon.submit(relu) for _ in range(2)]
    with disk.full_for(daemon.data / "scratch"):
        daemon.post("/v1/queue/resume").json()
        assert daemon.get(f"/v1/jobs/{ids[0]}", {"Prefer": "wait=1"}).json()["state"] == "queued"
    assert [daemon.wait(job_id)["state"] for job_id in ids] == ["succeeded"] * 2


def test_low_disk_refuses_uploads_while_reads_and_stored_models_go_on(start_daemon, relu):
    daemon = start_daemon()
    model = daemon.add_model(relu)
    daemon.command += ["--min-free-bytes", str(shutil.disk_usage(daemon.data).total)]
    daemon.restart()
    for reply in [
        daemon.upload(b"new"),
        daemon.request("PUT", f"/v1/blobs/{digest_of(b'new')}", b"new"),
        daemon.post_job(EXAMPLE),
        daemon.import_results("predict_ms\n1\n"),
    ]:
        assert "--min-free-bytes" in reply.problem(507, "disk_full")
    assert daemon.get(f"/v1/models/{model['id']}").json() == model
    assert daemon.profile(relu)["state"] == "succeeded"
