"""Daemons of one machine take turns by a lock file."""

import os
import subprocess

from harness import QUICK_FLAGS, TIMEOUT_S


def reason_to_wait(daemon, job_id):
    """Nothing if the job starts without one."""
    for event in daemon.events(job_id):
        if "waiting_for" in event or event["type"] == "started":
            return event.get("waiting_for")
    return None


def test_a_queue_that_waits_for_another_process_says_so(daemon, relu):
    with daemon.queue_held():
        client = subprocess.Popen(
            daemon.cli_command("profile", relu, *QUICK_FLAGS),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        told = next(line for line in client.stderr if "waits" in line)
        for text in (
            told,
            daemon.cli("queue").stdout,
            daemon.jobs()[0]["waiting_for"],
            daemon.log.read_text(),
        ):
            assert f'holds the lock file "{daemon.lock_file}"' in text
    client.communicate(timeout=TIMEOUT_S)
    assert client.returncode == 0
    with daemon.queue_held():
        daemon.post("/v1/queue/pause").json()
        daemon.submit(relu)
        assert "waiting_for" not in daemon.get("/v1/queue").json()


def test_deleting_the_lock_file_does_not_let_a_second_daemon_measure(start_daemon, worker, relu):
    first = start_daemon("--worker", worker.path)
    os.mkfifo(worker.folder / "end")
    worker.before("cold", """echo '{"stage": "load"}' >&3; read -r _ <"$folder/end" """)
    measuring = first.submit(relu)
    first.wait_for_stage(measuring, "load")
    first.lock_file.unlink()
    second = start_daemon(lock_file=first.lock_file)
    waiting = second.submit(relu)
    try:
        assert "holds the lock file" in reason_to_wait(second, waiting)
    finally:
        (worker.folder / "end").write_text("\n")
    assert second.wait(waiting)["started_at"] >= first.wait(measuring)["finished_at"]
