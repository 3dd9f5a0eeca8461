"""Who goes next, and what an admin can do about it."""

import subprocess
from datetime import datetime

import pytest
from harness import QUICK, QUICK_FLAGS, TIMEOUT_S, WAIT
from sample_models.model_builders import save_onnx

# A setting that is not offered ends a job with no launch.
INSTANT = {"compute_units": ["cpu_and_gpu"]}


@pytest.fixture
def daemon(start_daemon, worker, tmp_path):
    return start_daemon("--worker", worker.path, "--path-roots", tmp_path)


def labelled(label):
    return {"context": {"benchmark": label}}


def queue_order(daemon):
    jobs = sorted(daemon.jobs(state="queued"), key=lambda job: job["queue_position"])
    assert [job["queue_position"] for job in jobs] == list(range(1, len(jobs) + 1))
    return [job["request"]["context"]["benchmark"] for job in jobs]


def order_of_starts(daemon):
    daemon.get("/v1/queue", WAIT).json()
    return [job["id"] for job in sorted(daemon.jobs(), key=lambda job: job["started_at"])]


def test_with_100_jobs_queued_by_one_token_anothers_starts_after_at_most_one(daemon, relu):
    ci, agent = daemon.user("ci"), daemon.user("agent")
    with daemon.queue_held():
        for _ in range(100):
            ci.submit(relu, **INSTANT)
        single = agent.submit(relu, **INSTANT)
        assert daemon.job(single)["queue_position"] == 2
    assert order_of_starts(daemon).index(single) == 1


def test_a_job_that_comes_in_the_middle_of_a_batch_is_next(daemon, worker, relu):
    job = {"model": {"path": str(relu)}} | QUICK
    jobs = [job | labelled(f"b{number}") | ({} if number == 20 else INSTANT) for number in range(40)]
    worker.hang_while_loading()
    running = daemon.post("/v1/batches", {"jobs": jobs}).json(202)["jobs"][20]["id"]
    daemon.wait_for_stage(running, "load")
    assert daemon.job(daemon.submit(relu))["queue_position"] == 1


def test_submitters_take_turns_and_a_restart_keeps_the_order(daemon, relu):
    with daemon.queue_held():
        for label in ["a1", "a2", "a3", "b1", "b2", "c1"]:
            daemon.submit(relu, submitter=label[0], **labelled(label))
        daemon.restart()
        assert queue_order(daemon) == ["a1", "b1", "c1", "a2", "b2", "a3"]
        loads = daemon.cli_json("queue", "queue")["submitters"]
        assert [(load["name"], load["queued"]) for load in loads] == [("a", 3), ("b", 2), ("c", 1)]
        assert len(daemon.cli_json("job-list", "jobs", "--submitter", "b")["jobs"]) == 2


def test_priority_orders_the_queue(daemon, relu):
    with daemon.queue_held():
        for priority in ["low", "normal", "high"]:
            daemon.submit(relu, priority=priority, **labelled(priority))
        assert queue_order(daemon) == ["high", "normal", "low"]


@pytest.mark.parametrize(("waiting", "passing", "passes"), [("low", "normal", 10), ("low", "high", 20)])
def test_a_job_ages_until_no_priority_passes_it(daemon, relu, waiting, passing, passes):
    with daemon.queue_held():
        patient = daemon.submit(relu, priority=waiting, **INSTANT)
        for _ in range(30):
            daemon.submit(relu, priority=passing, **INSTANT)
    assert order_of_starts(daemon).index(patient) == passes


def test_a_new_push_cancels_its_own_stale_jobs_and_no_others(daemon, worker, relu):
    ci, other = daemon.user("ci"), daemon.user("other")
    worker.hang_while_loading()
    old_push = {"supersede": "pr-7", "context": {"commit": "old"}}
    stale = [ci.submit(relu, **old_push), ci.submit(relu, **old_push)]
    daemon.wait_for_stage(stale[0], "load")
    worker.behave()
    spared = [ci.submit(relu, supersede="pr-8"), ci.submit(relu), other.submit(relu, **old_push)]
    assert [daemon.job(job_id)["state"] for job_id in stale] == ["running", "queued"]

    new = ci.submit(relu, supersede="pr-7", context={"commit": "new"})
    worker.assert_group_ends()
    for job in map(daemon.wait, stale):
        assert (job["state"], job["error"]["detail"]) == ("canceled", f"It was superseded by job {new}.")
    assert {daemon.wait(job_id)["state"] for job_id in [*spared, new]} == {"succeeded"}


def test_a_batch_or_a_command_supersedes_the_one_before_but_not_itself(daemon, relu, tmp_path):
    tanh = save_onnx(tmp_path / "tanh.onnx", "Tanh")
    batch = {"supersede": "a", "jobs": [{"model": {"path": str(path)}} for path in (relu, tanh)]}
    with daemon.queue_held():
        for _ in range(2):
            daemon.post("/v1/batches", batch).json(202)
            daemon.cli("profile", relu, tanh, "--supersede", "b", "--no-wait")
        assert [job["state"] for job in daemon.jobs()] == ["canceled"] * 4 + ["queued"] * 4
        daemon.cli("profile", relu, "--supersede", "b", "--no-wait")
        assert len(daemon.jobs(state="queued")) == 3


def test_canceled_jobs_cost_their_submitter_no_turns(daemon, relu):
    with daemon.queue_held():
        first = daemon.submit(relu, submitter="a")
        for _ in range(3):
            daemon.submit(relu, submitter="a", supersede="pr-1", same_push=True)
        for label in ["a1", "b1", "b2", "b3", "b4"]:
            daemon.submit(relu, submitter=label[0], **labelled(label))
        daemon.submit(relu, submitter="a", supersede="pr-1", **labelled("a2"))
        daemon.post(f"/v1/jobs/{first}/cancel")
        assert queue_order(daemon) == ["a1", "b1", "b2", "a2", "b3", "b4"]


def test_a_start_is_estimated_from_what_the_jobs_ahead_took(daemon, relu):
    with daemon.queue_held():
        unknown = [daemon.job(daemon.submit(relu)) for _ in range(2)]
        assert unknown[1]["estimated_start"] is None
    last = daemon.wait(unknown[1]["id"])
    took = datetime.fromisoformat(last["finished_at"]) - datetime.fromisoformat(last["started_at"])
    with daemon.queue_held():
        for _ in range(4):
            daemon.submit(relu)
        starts = [datetime.fromisoformat(job["estimated_start"]) for job in daemon.jobs(state="queued")]
        assert (starts[3] - starts[0]).total_seconds() == pytest.approx(3 * took.total_seconds(), abs=0.01)
        assert "to start at about" in daemon.cli("jobs").stdout


def test_a_paused_queue_takes_jobs_and_starts_none_even_after_a_restart(daemon, relu):
    assert daemon.cli("queue", "pause").stdout.startswith("The queue is paused.")
    job_id = daemon.submit(relu)
    daemon.restart()
    job = daemon.get(f"/v1/jobs/{job_id}", {"Prefer": "wait=1"}).json()
    assert (job["state"], job["estimated_start"]) == ("queued", None)
    daemon.cli("queue", "resume")
    assert daemon.wait(job_id)["state"] == "succeeded"


def test_draining_refuses_new_jobs_and_returns_when_the_rest_have_run(daemon, relu):
    with daemon.queue_held():
        key = {"Idempotency-Key": "sent before"}
        job_id = daemon.submit(relu, headers=key)
        daemon.post("/v1/queue/drain").json()
        draining = subprocess.Popen(daemon.cli_command("queue", "drain"), stdout=subprocess.DEVNULL)
        assert daemon.submit(relu, headers=key) == job_id
        daemon.post_job(relu).problem(503, "draining")
        assert "draining" in daemon.cli("profile", relu, *QUICK_FLAGS, status=1).stderr
    assert draining.wait(TIMEOUT_S) == 0
    assert daemon.job(job_id)["state"] == "succeeded"
    daemon.post("/v1/queue/resume").json()
    assert daemon.profile(relu)["state"] == "succeeded"
