"""A finished job is answered from memory, which no client may be able to tell."""

import pytest


@pytest.fixture
def polled(daemon, relu):
    target = f"/v1/jobs/{daemon.profile(relu)['id']}"
    assert daemon.get(target).json() == daemon.get(target).json()
    return target


def test_a_deleted_job_is_gone_at_once(daemon, polled):
    daemon.delete(polled)
    daemon.get(polled).problem(404, "not_found")


def test_a_job_that_has_not_ended_is_read_anew(daemon, relu):
    with daemon.queue_held():
        job = daemon.submit(relu)
        assert daemon.job(job)["state"] == "queued"
    daemon.wait(job)
    assert daemon.job(job)["state"] == "succeeded"


def test_an_answer_is_only_for_the_caller_who_may_have_it(daemon, polled):
    stranger = daemon.holding(None)
    stranger.get(polled).json()
    reader = daemon.user("reader", "read")
    assert reader.get(polled).json() == reader.get(polled).json()
    stranger.get(polled).problem(401, "unauthorized")
    daemon.holding(reader.token + "0").get(polled).problem(401, "unauthorized")
    reader.get(polled, {"Origin": "http://other.example"}).problem(403, "forbidden")
    daemon.delete("/v1/tokens/reader").json()
    reader.get(polled).problem(401, "unauthorized")


def test_the_query_the_method_and_the_request_id_still_count(daemon, polled):
    plain = daemon.get(polled, {"X-Request-Id": "mine"})
    assert plain.headers["X-Request-Id"] == "mine"
    assert daemon.get(polled + "?samples=true").json() != plain.json()
    for _ in range(2):
        head = daemon.request("HEAD", polled)
        assert head.headers["Content-Length"] == plain.headers["Content-Length"]
    assert len({daemon.get(polled).headers["X-Request-Id"] for _ in range(3)}) == 3
