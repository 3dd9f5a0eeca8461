"""An upgrade can remove the worker, or its libraries, under a running daemon. The queue must outlast that."""

import os

import pytest
from fleet import eventually

UNLOADABLE = "#!/bin/sh\necho 'Library not loaded: libprotobuf' >&2\nexit 127\n"
BREAKAGES = {
    "deleted": (lambda path: path.unlink(), "No such file or directory"),
    "half copied": (lambda path: path.chmod(0o644), "Permission denied"),
    "without its libraries": (lambda path: path.write_text(UNLOADABLE), "Library not loaded"),
}


def reason_to_wait(daemon):
    return eventually(lambda: daemon.get("/v1/queue").json().get("waiting_for"))


def machine_state(daemon):
    (machine,) = daemon.get("/v1/machines").json()["machines"]
    return machine["state"]


def repair(worker, script):
    incoming = worker.folder / "incoming"
    incoming.write_text(script)
    incoming.chmod(0o755)
    incoming.replace(worker.path)


def submit_with_a_broken_worker(daemon, model, break_it):
    daemon.post("/v1/queue/pause").json()
    jobs = [daemon.submit(model) for _ in range(3)]
    break_it()
    daemon.post("/v1/queue/resume").json()
    return jobs


def assert_whole(daemon, job_id):
    job = daemon.wait(job_id)
    assert job["state"] == "succeeded"
    assert all(measurement["predict"] for measurement in job["result"]["measurements"])


@pytest.mark.parametrize("breakage", BREAKAGES)
def test_the_queue_waits_for_a_worker_that_does_not_start(faulty_daemon, worker, relu, breakage):
    break_it, cause = BREAKAGES[breakage]
    script = worker.path.read_text()
    jobs = submit_with_a_broken_worker(faulty_daemon, relu, lambda: break_it(worker.path))

    assert cause in reason_to_wait(faulty_daemon)
    assert "restart its daemon" in faulty_daemon.cli("queue").stdout
    assert [faulty_daemon.job(job_id)["state"] for job_id in jobs] == ["queued"] * 3
    assert machine_state(faulty_daemon) == "troubled"

    repair(worker, script)
    for job_id in jobs:
        assert_whole(faulty_daemon, job_id)
    assert machine_state(faulty_daemon) == "idle"


def test_a_job_that_loses_its_worker_part_way_runs_again_after_a_restart(faulty_daemon, worker, relu):
    script = worker.path.read_text()
    worker.before("cold", 'rm "$0"')
    job_id = faulty_daemon.submit(relu)
    reason_to_wait(faulty_daemon)

    faulty_daemon.stop()
    worker.behave()
    repair(worker, script)
    faulty_daemon.start()
    assert_whole(faulty_daemon, job_id)
    assert faulty_daemon.job(job_id)["attempt"] == 2


def test_a_job_that_kills_a_sound_worker_at_once_fails_and_holds_up_nobody(faulty_daemon, worker, relu):
    worker.before("cold", "exit 127")
    job = faulty_daemon.wait(faulty_daemon.submit(relu))
    assert (job["state"], job["attempt"], job["error"]["code"]) == ("failed", 1, "worker_crashed")
    assert machine_state(faulty_daemon) == "idle"


def test_a_job_can_be_canceled_while_the_daemon_checks_the_worker(faulty_daemon, worker, relu):
    for name in ("begun", "end"):
        os.mkfifo(worker.folder / name)
    worker.before("cold", "exit 127")
    worker.before("probe", 'echo >"$folder/begun"; read -r _ <"$folder/end"')
    job_id = faulty_daemon.submit(relu)
    (worker.folder / "begun").read_text()

    worker.behave()
    assert faulty_daemon.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "canceled"
    assert_whole(faulty_daemon, faulty_daemon.submit(relu))
