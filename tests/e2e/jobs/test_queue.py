from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from urllib.parse import urlencode

from contract import parse_events
from harness import WAIT
from sample_models.model_builders import save_onnx


def listed_ids(daemon, **filters):
    return [job["id"] for job in daemon.get(f"/v1/jobs?{urlencode(filters)}").json()["jobs"]]


def test_sixteen_jobs_on_two_daemons_all_succeed_and_never_overlap(start_daemon, tmp_path, relu):
    daemons = [start_daemon(lock_file=tmp_path / "lock") for _ in range(2)]
    with ThreadPoolExecutor(16) as clients:
        jobs = list(clients.map(lambda daemon: daemon.profile(relu), daemons * 8))
    assert [job["state"] for job in jobs] == ["succeeded"] * 16
    for earlier, later in pairwise(sorted(jobs, key=lambda job: job["started_at"])):
        assert earlier["finished_at"] <= later["started_at"]


def test_queued_jobs_survive_a_restart_and_run_in_order(daemon, relu):
    with daemon.queue_held():
        ids = [daemon.submit(relu) for _ in range(3)]
        daemon.restart()
        assert [daemon.job(job_id)["queue_position"] for job_id in ids] == [1, 2, 3]
        assert [job["queue_position"] for job in daemon.get("/v1/jobs").json()["jobs"]] == [3, 2, 1]
    jobs = [daemon.wait(job_id) for job_id in ids]
    assert [job["state"] for job in jobs] == ["succeeded"] * 3
    assert jobs == sorted(jobs, key=lambda job: job["started_at"])
    assert list((daemon.data / "scratch").iterdir()) == []


def test_a_wait_that_runs_out_answers_with_where_to_look(daemon, relu):
    with daemon.queue_held():
        reply = daemon.post_job(relu, {"Prefer": "respond-async, wait=0"})
        assert reply.json(202)["state"] == "queued"
        assert reply.headers["Preference-Applied"] == "wait=0"
    assert daemon.get(reply.headers["Location"], WAIT).json()["state"] == "succeeded"


def test_a_bad_wait_queues_nothing(daemon, relu):
    assert "whole number" in daemon.post_job(relu, {"Prefer": "wait=1m"}).problem(400, "invalid_request")
    assert listed_ids(daemon) == []


def test_an_idempotency_key_makes_one_job_however_often_it_is_sent(daemon, relu):
    key = {"Idempotency-Key": "build 7"}
    with ThreadPoolExecutor(6) as clients:
        ids = set(clients.map(lambda _: daemon.post_job(relu, key | WAIT).json()["id"], range(6)))
    daemon.restart()
    relu.unlink()
    ids.add(daemon.post_job(relu, {"Idempotency-Key": '"build 7"'}).json()["id"])
    assert list(ids) == listed_ids(daemon)
    assert ids.pop() in daemon.post_job(relu, key, launches=2).problem(422, "idempotency_conflict")


def test_a_canceled_job_leaves_the_queue_and_the_next_moves_up(daemon, relu):
    with daemon.queue_held():
        first, second = daemon.submit(relu), daemon.submit(relu)
        with closing(daemon.events(second)) as events:
            places = (event["queue_position"] for event in events if event["type"] == "position")
            assert next(places) == 2
            canceled = daemon.post(f"/v1/jobs/{first}/cancel").json()
            assert next(places) == 1
    assert (canceled["state"], canceled["started_at"]) == ("canceled", None)
    finished = daemon.wait(second)
    assert daemon.post(f"/v1/jobs/{second}/cancel").json() == finished
    assert daemon.job(first) == canceled


def test_events_replay_from_where_a_client_left_off(daemon, relu):
    target = f"/v1/jobs/{daemon.profile(relu)['id']}/events"
    events = list(parse_events(daemon.get(target).body.splitlines()))
    ids, names, documents = zip(*events, strict=True)
    assert ids == tuple(str(number) for number in range(1, len(events) + 1))
    assert (names[:2], set(names[2:-1]), names[-1]) == (("queued", "started"), {"stage"}, "finished")
    stages = [(one["progress"]["launch"], one["progress"]["stage"]) for one in documents[2:-1]]
    assert stages[:2] == [("cold", "load"), ("warm", "load")]

    assert list(parse_events(daemon.get(target, {"Last-Event-ID": "3"}).body.splitlines())) == events[3:]
    assert daemon.get(target, {"Last-Event-ID": ids[-1]}).status == 204


def test_a_list_filters_by_each_field(daemon, relu, tmp_path):
    awkward = "it's 100% a&b=c+d/é"
    done = daemon.profile(relu, context={"project": "asr", "branch": awkward, "commit": "c1"})
    with daemon.queue_held():
        waiting = daemon.job(
            daemon.submit(save_onnx(tmp_path / "tanh.onnx", "Tanh"), context={"benchmark": "b"})
        )
        assert listed_ids(daemon, kind="profile") == [waiting["id"], done["id"]]
        for name, value, job in [
            ("state", "queued", waiting),
            ("project", "asr", done),
            ("project", "default", waiting),
            ("benchmark", "relu", done),
            ("benchmark", "b", waiting),
            ("branch", awkward, done),
            ("commit", "c1", done),
            ("model", "tanh", waiting),
            ("model", done["model"]["id"], done),
            ("since", waiting["created_at"], waiting),
            ("until", waiting["created_at"], done),
        ]:
            assert listed_ids(daemon, **{name: value}) == [job["id"]], name
        assert listed_ids(daemon, branch="' OR 1=1 --") == []


def test_pages_give_each_job_once_while_more_arrive(daemon, relu):
    with daemon.queue_held():
        ids = [daemon.submit(relu) for _ in range(5)]
        seen, tokens = [], [""]
        for _ in range(3):
            page = daemon.get(f"/v1/jobs?page_size=2&page_token={tokens[-1]}").json()
            seen += [job["id"] for job in page["jobs"]]
            tokens.append(page["next_page_token"])
            daemon.submit(relu)
        assert (seen, tokens[-1]) == (ids[::-1], "")
        daemon.get(f"/v1/jobs?state=queued&page_token={tokens[1]}").problem(400, "invalid_request")


def test_an_unknown_job_is_not_found_by_any_route(daemon):
    for method, suffix in [("GET", ""), ("GET", "/events"), ("GET", "/report"), ("POST", "/cancel")]:
        assert '"nope"' in daemon.request(method, f"/v1/jobs/nope{suffix}", headers=WAIT).problem(
            404, "not_found"
        )
