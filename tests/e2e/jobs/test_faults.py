import os
import signal
from contextlib import ExitStack, closing

import pytest
from harness import TIMEOUT_S, WAIT, only_measurement


@pytest.fixture
def daemon(faulty_daemon):
    return faulty_daemon


@pytest.fixture
def hung_job(daemon, worker, relu):
    """A running job whose real worker is in the middle of loading."""
    worker.hang_while_loading()
    job_id = daemon.submit(relu)
    daemon.wait_for_stage(job_id, "load")
    worker.behave()
    return job_id


def test_a_worker_killed_mid_load_fails_its_job_with_the_evidence(daemon, worker, hung_job, relu):
    assert daemon.job(hung_job)["progress"]["stage"] == "load"
    os.kill(worker.hanging_pid(), signal.SIGKILL)
    job = daemon.wait(hung_job)
    worker.assert_group_ends()
    assert (job["state"], only_measurement(job)["status"]) == ("failed", "failed")
    assert job["error"] | {"detail": ""} == {
        "code": "worker_crashed",
        "detail": "",
        "launch": "cold",
        "stage": "load",
        "signal": "SIGKILL",
        "stderr_tail": "about to load\n",
    }
    assert daemon.profile(relu)["state"] == "succeeded"


@pytest.mark.parametrize(
    ("limit", "code"), [("launch_timeout_s", "launch_timeout"), ("timeout_s", "timeout")]
)
def test_a_hung_worker_is_killed_with_its_children(daemon, worker, relu, limit, code):
    worker.hang_while_loading()
    job = daemon.profile(relu, **{limit: 2})
    worker.assert_group_ends()
    assert (job["state"], job["error"]["code"]) == ("failed", code)
    assert job["error"]["stderr_tail"] == "about to load\n"


def test_cancel_ends_the_workers_whole_group(daemon, worker, hung_job, relu):
    assert daemon.post(f"/v1/jobs/{hung_job}/cancel").json()["state"] == "canceled"
    worker.assert_group_ends()
    assert daemon.profile(relu)["state"] == "succeeded"


def test_a_killed_daemon_leaves_no_worker_and_loses_no_job(daemon, worker, hung_job, relu):
    waiting = daemon.submit(relu)
    daemon.kill()
    worker.assert_group_ends()
    daemon.start()
    jobs = [daemon.wait(hung_job), daemon.wait(waiting)]
    assert [(job["state"], job["attempt"]) for job in jobs] == [("succeeded", 2), ("succeeded", 1)]
    assert list((daemon.data / "scratch").iterdir()) == []

    daemon.kill()
    daemon.start()
    assert [daemon.job(job["id"]) for job in jobs] == jobs


def interrupt_again(daemon, worker, job_id, stop):
    stop()
    worker.assert_group_ends()
    worker.hang_while_loading()
    daemon.start()
    daemon.wait_for_stage(job_id, "load", attempt=2)
    worker.behave()
    stop()
    worker.assert_group_ends()
    daemon.start()


def test_a_job_that_was_running_at_two_deaths_of_the_daemon_fails(daemon, worker, hung_job):
    interrupt_again(daemon, worker, hung_job, daemon.kill)
    job = daemon.job(hung_job)
    assert (job["state"], job["error"]["code"]) == ("failed", "interrupted")


def test_sigterm_puts_the_running_job_back_however_often(daemon, worker, hung_job):
    interrupt_again(daemon, worker, hung_job, daemon.stop)
    job = daemon.wait(hung_job)
    assert (job["state"], job["attempt"]) == ("succeeded", 3)


def test_sigterm_answers_a_client_that_waits(daemon, worker, hung_job):
    target = f"/v1/jobs/{hung_job}"
    with closing(daemon.connect()) as waiter:
        waiter.request("GET", target, headers=WAIT)
        # Requests are read in the order that they came, so the first is in hand once this one is answered.
        daemon.get("/healthz")
        daemon.stop()
        assert daemon.read_reply(waiter.getresponse(), "GET", target).json()["state"] == "queued"
    worker.assert_group_ends()


@pytest.mark.parametrize(
    "garbage",
    [
        "echo 'not json' >&3",
        "printf '\\377\\376\\n' >&3",
        "echo '{\"result\": {}}' >&3",
        'yes \'{"stage": "load"}\' >&3',
        "cat /dev/zero >&3",
    ],
)
def test_a_worker_that_sends_garbage_fails_the_measurement_and_keeps_what_came_before(
    daemon, worker, relu, garbage
):
    worker.before("warm", f"echo confused >&2; {garbage}; exec sleep 1000")
    job = daemon.profile(relu)
    assert (job["state"], job["error"]["code"], job["error"]["launch"]) == (
        "failed",
        "worker_garbled",
        "warm",
    )
    assert job["error"]["stderr_tail"].startswith("confused\n")
    assert only_measurement(job)["cold_compile_ms"] > 0
    assert daemon.get("/v1/history?metric=cold_compile_ms").json()["series"] == []


def test_noise_on_the_standard_streams_is_harmless_and_only_its_end_is_kept(daemon, worker, relu):
    noise = "head -c 3000000 /dev/urandom; seq 100000 >&2"
    worker.before("cold", noise)
    assert daemon.profile(relu)["state"] == "succeeded"

    worker.before("cold", f"{noise}; exit 7")
    error = daemon.profile(relu)["error"]
    assert (error["code"], error["exit_status"], len(error["stderr_tail"])) == ("worker_crashed", 7, 8192)
    assert error["stderr_tail"].endswith("99999\n100000\n")


def test_a_failed_plan_launch_only_warns(daemon, worker, relu):
    worker.before("plan", "echo why >&2; kill -ABRT $$")
    job = daemon.profile(relu)
    measurement = only_measurement(job)
    assert (job["state"], measurement["placement"]) == ("succeeded", None)
    (warning,) = measurement["warnings"]
    assert warning["code"] == "plan_failed"
    assert 'SIGABRT. Its stderr ends: "why' in warning["message"]


def test_a_model_that_crashes_its_inspection_is_refused(daemon, worker, relu):
    worker.before("inspect", "echo why >&2; kill -SEGV $$")
    assert 'relu.onnx: The worker was killed by SIGSEGV. Its stderr ends: "why' in daemon.post_job(
        relu
    ).problem(422, "worker_crashed")


def test_stuck_inspections_hold_up_neither_other_jobs_nor_a_stop(daemon, worker, relu):
    daemon.add_model(relu)
    os.mkfifo(worker.folder / "started")
    worker.before("inspect", 'echo >"$folder/started"; exec sleep 1000')
    with ExitStack() as stack:
        stuck = [stack.enter_context(closing(daemon.connect())) for _ in range(20)]
        for connection in stuck:
            connection.request("POST", "/v1/models?filename=new.onnx", b"new")
        (worker.folder / "started").read_text()
        assert daemon.profile(relu)["state"] == "succeeded"
        daemon.stop()
        for connection in stuck:
            daemon.read_reply(connection.getresponse(), "POST", "/v1/models").problem(503, "shutting_down")


def test_a_worker_inherits_only_its_four_descriptors(daemon, worker, relu):
    worker.before(
        "cold", "for number in 3 4 5 6 7 8 9; do (: >&$number) 2>/dev/null && echo $number; done; exit 1"
    )
    assert daemon.profile(relu)["error"]["stdout_tail"] == "3\n"


def test_a_worker_of_another_version_stops_the_daemon_and_the_jobs_run_after_its_restart(
    faulty_daemon, worker, relu
):
    worker.before("cold", 'cp "$2" "$folder/request.json" && set -- "$1" "$folder/request.json"')
    with faulty_daemon.queue_held():
        jobs = [faulty_daemon.submit(relu) for _ in range(2)]
    assert faulty_daemon.process.wait(TIMEOUT_S) == 0
    worker.behave()
    faulty_daemon.start()
    assert [faulty_daemon.wait(job)["state"] for job in jobs] == ["succeeded"] * 2
