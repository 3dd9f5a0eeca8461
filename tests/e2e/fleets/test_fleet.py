"""Several daemons on one queue: what each sees of the others, and what happens when one fails."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from fleet import Member, eventually
from harness import QUICK_FLAGS, TIMEOUT_S, WAIT, refusal


def test_ten_jobs_outlive_the_daemon_that_took_them(fleet, relu):
    first, second = fleet.add("first", lease_s=2), fleet.add("second", lease_s=2)
    with second.queue_held():
        ids = [first.submit(relu, context={"benchmark": "relu"}) for _ in range(9)]
        first.hold_next_job()
        ids.append(first.submit(relu, context={"benchmark": "relu"}))
        first.kill()
    jobs = [second.wait(job_id) for job_id in ids]
    assert [job["state"] for job in jobs] == ["succeeded"] * 10
    assert jobs[-1]["machine"] == jobs[-1]["result"]["machine"]["name"] == "second"
    assert second.states() == {"first": "lost", "second": "idle"}


def test_a_daemon_that_only_serves_waits_follows_and_cancels(fleet, relu):
    front = fleet.add("front", "--no-worker")
    assert "no machine yet" in front.post_job(relu).problem(422, "no_machine")
    mac = fleet.add("mac")
    assert front.states() == {"mac": "idle"}
    assert front.profile(relu)["machine"] == "mac"

    mac.worker.hang_while_loading()
    job_id = front.submit(relu)
    front.wait_for_stage(job_id, "load")
    assert front.get("/v1/queue").json()["running_jobs"] == [job_id]
    assert front.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "canceled"
    mac.worker.assert_group_ends()


def test_rounds_keys_and_tokens_hold_across_daemons(fleet, relu):
    front, mac = fleet.add("front", "--no-worker"), fleet.add("mac")
    model = {"id": front.add_model(relu)["id"]}
    front.post("/v1/queue/pause")
    busy = [front.submit(relu, submitter="busy") for _ in range(3)]
    other = mac.submit(relu, submitter="other")
    assert [job["id"] for job in mac.get("/v1/queue").json()["next"]] == [busy[0], other, *busy[1:]]

    with ThreadPoolExecutor(8) as threads:
        repeats = threads.map(
            lambda daemon: daemon.submit(relu, model=model, headers={"Idempotency-Key": "once"}),
            [front, mac] * 4,
        )
    assert len(set(repeats)) == 1

    token = front.user("ci").token
    mac.holding(None).get("/v1/jobs").problem(401, "unauthorized")
    assert mac.holding(token).get("/v1/jobs").status == 200
    front.delete("/v1/tokens/ci")
    mac.holding(token).get("/v1/jobs").problem(401, "unauthorized")


def test_a_machine_that_comes_back_late_cannot_overwrite_the_result(fleet, relu):
    late = fleet.add("late", lease_s=2)
    wait_until_held = late.hold_next_job()
    job_id = late.submit(relu)
    wait_until_held()
    other = fleet.add("other", lease_s=2)
    late.freeze()
    late.release()
    job = other.wait(job_id)
    assert (job["state"], job["machine"], job["attempt"]) == ("succeeded", "other", 2)

    late.thaw()
    late.wait_for_log("attempt 1 is dropped")
    assert late.job(job_id) == job
    assert [series["machine"] for series in late.history()] == ["other"]
    assert late.profile(relu, on={"machine": "late"})["state"] == "succeeded"


def test_a_daemon_that_stops_hands_its_job_on_at_once(fleet, relu):
    leaving = fleet.add("leaving")
    wait_until_held = leaving.hold_next_job()
    job_id = leaving.submit(relu)
    wait_until_held()
    other = fleet.add("other")
    leaving.stop()
    assert other.wait(job_id)["machine"] == "other"


@pytest.mark.parametrize("restarts", [False, True], ids=["staying up", "killed meanwhile"])
def test_a_result_waits_for_the_database(fragile_fleet, relu, restarts):
    mac, other = fragile_fleet.add("mac", lease_s=6), fragile_fleet.add("other", lease_s=6)
    wait_until_held = mac.hold_next_job()
    job_id = mac.submit(relu, on={"machine": "mac"})
    wait_until_held()
    events = other.events(job_id)
    next(events)

    fragile_fleet.server.stop("immediate")
    for reply in (mac.get(f"/v1/jobs/{job_id}"), other.get("/healthz"), other.post_job(relu)):
        assert "PostgreSQL is unavailable" in reply.problem(503, "store_unavailable")
        assert reply.headers["Retry-After"]
    assert "PostgreSQL is unavailable" in other.cli("jobs", status=4).stderr
    mac.release()
    mac.wait_for_log("its result waits for the database")
    if restarts:
        mac.kill()
    fragile_fleet.server.start()
    if restarts:
        mac.start()

    assert list(events)[-1]["state"] == "succeeded"
    assert other.job(job_id)["attempt"] == 1
    eventually(lambda: not (mac.data / "undelivered-result.json").exists())
    assert fragile_fleet.server.password not in mac.log.read_text() + other.log.read_text()


def test_a_command_sits_out_a_restart_of_the_database(fragile_fleet, relu):
    mac = fragile_fleet.add("mac")
    wait_until_held = mac.hold_next_job()
    command = mac.cli_command("profile", relu, *QUICK_FLAGS)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=mac.environment | {"ANEPROF_RETRY_S": "60"}
    ) as cli:
        wait_until_held()
        fragile_fleet.server.stop()
        mac.release()
        fragile_fleet.server.start()
        assert b"succeeded" in cli.communicate(timeout=TIMEOUT_S)[0]
    assert cli.returncode == 0


def test_daemons_that_start_together_make_the_tables_once_and_get_names_of_their_own(fleet, tmp_path):
    def start(number):
        member = Member(tmp_path / str(number), "--database", fleet.url)
        fleet.callback(member.stop)
        return member

    with ThreadPoolExecutor(6) as threads:
        members = list(threads.map(start, range(6)))
    names = [member.get("/v1/machine").json()["name"] for member in members]
    assert sorted(names) == list(members[0].states())
    assert len(set(names)) == 6
    members[3].restart()
    assert members[3].get("/v1/machine").json()["name"] == names[3]
    assert "is online" in refusal(tmp_path, database=fleet.url, machine=names[0])


@pytest.mark.parametrize(
    ("flag", "url", "complaint"),
    [
        ("database", "postgresql://aneprof:s3cret@{server}/postgres", "password authentication failed"),
        ("database", "postgresql://aneprof:s3cret@{nobody}/lab", "PostgreSQL is unavailable"),
        ("database", "postgresql://aneprof:my@s3cret@{server}/lab", "write @ as %40"),
        ("database", "postgresql://aneprof:s3cret/x@{server}/lab", "/ as %2F"),
        ("database", "postgresql://aneprof:s3cret%zz@{server}/lab", "malformed"),
        ("database", "host=lab password=s3cret", "expected sqlite://FILE or postgresql://"),
        ("databse", "postgresql://aneprof:s3cret@{server}/lab", "--databse"),
    ],
)
def test_no_refusal_repeats_the_password(fleet, tmp_path, dead_address, flag, url, complaint):
    said = refusal(
        tmp_path, **{flag: url.format(server=f"127.0.0.1:{fleet.server.port}", nobody=dead_address)}
    )
    assert complaint in said
    assert "s3cret" not in said


def test_a_machine_does_not_leave_its_fleet_or_its_history_unnoticed(fleet, sqlite, daemon, tmp_path):
    mac = fleet.add("mac")
    mac.stop()
    assert "Give its --database" in refusal(tmp_path, data_dir=mac.data)
    daemon.command += ["--database", fleet.url]
    daemon.restart()
    assert "are not in PostgreSQL" in daemon.log.read_text()


def test_a_broken_config_file_is_not_quoted(tmp_path):
    (tmp_path / "config").write_text('\ndatabase = "postgresql://aneprof:s3cret@localhost/lab\n')
    said = refusal(tmp_path, config=tmp_path / "config")
    assert "config:2" in said
    assert "s3cret" not in said


def test_a_database_that_is_newer_or_anothers_is_left_alone(fleet, tmp_path):
    fleet.query("CREATE TABLE orders (id INTEGER)")
    assert "another program's" in refusal(tmp_path, database=fleet.url)
    fleet.query("DROP TABLE orders")
    fleet.add("mac").stop()
    fleet.query("UPDATE aneprof_format SET format = 99")
    assert "Use a newer aneprofd" in refusal(tmp_path, database=fleet.url)


def test_a_machine_with_no_room_takes_no_jobs_and_says_why(fleet, relu):
    full, other = fleet.add("full", "--min-free-bytes", 2**60), fleet.add("other")
    job_id = other.submit(relu, on={"machine": "full"})
    eventually(lambda: other.states()["full"] == "troubled")
    assert "--min-free-bytes" in full.cli("machines").stdout
    assert other.job(job_id)["attempt"] == 0
    assert other.post_job(relu, WAIT).json()["machine"] == "other"


def test_a_restore_that_one_daemon_confirms_is_confirmed_for_all(fleet):
    first = fleet.add("first")
    fleet.query("INSERT INTO unconfirmed_restores VALUES (0)")
    second = fleet.add("second")
    second.holding(None).get("/v1/jobs").problem(401, "unauthorized")
    first.cli("token", "confirm", "owner")
    assert second.holding(None).get("/v1/jobs").status == 200
