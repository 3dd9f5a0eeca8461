"""From one Mac with SQLite to a fleet, and from a fleet's backup to one Mac."""

import os
import subprocess

import pytest
from fleet import eventually
from harness import EXAMPLE, PROGRAMS, QUICK, TIMEOUT_S, Daemon, refusal, run_cli
from sample_models.model_builders import save_onnx

pytestmark = pytest.mark.usefixtures("sqlite")


def copy_command(lab, url):
    return [PROGRAMS / "aneprofd", "--data-dir", lab.data, "--copy-to", url]


def copy(lab, url, status=0):
    done = subprocess.run(copy_command(lab, url), capture_output=True, text=True, timeout=TIMEOUT_S)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def contents_of(daemon, batch_id, digests):
    jobs = [daemon.get(f"/v1/jobs/{job['id']}?ops=true&samples=true").json() for job in daemon.jobs()]
    return {
        "jobs": jobs,
        "events": [list(daemon.events(job["id"])) for job in jobs if job["finished_at"]],
        "batch": daemon.get(f"/v1/batches/{batch_id}").json(),
        "models": [daemon.get(f"/v1/models/{job['model']['id']}").body for job in jobs],
        "files": [daemon.get(f"/v1/blobs/{digest}").body for digest in digests],
        "tokens": daemon.get("/v1/tokens").json(),
        "history": [daemon.history(metric=metric) for metric in ("predict_ms", "size_bytes")],
        "changes": daemon.get("/v1/changes").json(),
        "queue": daemon.get("/v1/queue").json(),
    }


@pytest.fixture
def lab(start_daemon, relu, tmp_path):
    """One with something of each kind, whose daemon has stopped."""
    lab = start_daemon("--machine", "mini")
    lab.profile(EXAMPLE, context={"benchmark": "spotter \0 'é'", "commit": "one"}, save_outputs=True)
    lab.compare(relu, save_onnx(tmp_path / "tanh.onnx", op="Tanh"))
    lab.profile(EXAMPLE, kind="fallback")
    rows = "".join(f"steps,c{day},2026-03-{day:02}T00:00:00Z,{1 + (day > 10)}\n" for day in range(1, 21))
    lab.import_results("benchmark,commit,time,predict_ms\n" + rows, machine="mini").json(201)
    (change,) = lab.get("/v1/changes").json()["changes"]
    lab.post(f"/v1/changes/{change['change_point']['id']}/mark", {"mark": "intended"}).json()
    lab.post("/v1/queue/pause")
    lab.request_body = {"jobs": [{"model": {"id": lab.add_model(relu)["id"]}} | QUICK]}
    lab.put_blob(os.urandom(9 << 20))
    lab.ci_token = lab.user("ci").token
    lab.user("gone")
    lab.delete("/v1/tokens/gone")
    lab.batch_id = lab.post("/v1/batches", lab.request_body, {"Idempotency-Key": "once"}).json(202)["id"]
    lab.digests = [f"sha256:{file.name}" for file in (lab.data / "blobs").iterdir()]
    lab.contents = contents_of(lab, lab.batch_id, lab.digests)
    lab.stop()
    return lab


def test_the_copy_is_the_same_lab_and_goes_on_from_there(lab, fleet):
    assert "Copied 24 jobs, 3 models" in copy(lab, fleet.url)
    other = fleet.add("other")
    assert contents_of(other, lab.batch_id, lab.digests) == lab.contents
    assert other.holding(lab.ci_token).get("/v1/jobs").status == 200
    assert (
        other.post("/v1/batches", lab.request_body, {"Idempotency-Key": "once"}).json(202)["id"]
        == lab.batch_id
    )

    lab.command += ["--database", fleet.url]
    lab.start()
    assert other.states() == {"mini": "idle", "other": "idle"}
    other.post("/v1/queue/resume")
    assert other.wait(lab.contents["jobs"][-1]["id"])["state"] == "succeeded"
    with lab.queue_held():
        job_id = other.submit(None, **lab.request_body["jobs"][0], context={"benchmark": "steps"})
        assert (
            other.profile(None, **lab.request_body["jobs"][0], on={"machine": "other"})["state"]
            == "succeeded"
        )
    assert other.wait(job_id)["machine"] == "mini"
    assert job_id in [job["id"] for job in other.jobs()[-2:]]

    lab.stop()
    assert "copied there before" in copy(lab, fleet.url)
    assert len(other.jobs()) == 26
    assert "a fleet's machine" in refusal(lab.data.parent)


def test_the_old_lab_cannot_replace_the_fleets_backup_nor_a_restored_one_its_database(lab, fleet, tmp_path):
    copy(lab, fleet.url)
    fleet.add("front", "--no-worker").cli("backup", tmp_path / "backup")
    lab.start()
    assert "another database" in lab.cli("backup", tmp_path / "backup", status=2).stderr
    run_cli("backup", tmp_path / "backup", "--restore", "--data-dir", tmp_path / "data")
    assert "a new, empty one" in refusal(tmp_path, copy_to=fleet.url, database=fleet.url)


def test_a_copy_that_was_killed_can_be_run_again(lab, fleet, tmp_path):
    fleet.add("maker", "--no-worker").stop()
    locking = [fleet.server.programs / "psql", "--no-psqlrc", "-qAt", fleet.url]
    with subprocess.Popen(locking, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as psql:
        # The copy stops here, with its files sent and its transaction begun.
        print("BEGIN; LOCK TABLE results; SELECT 1;", file=psql.stdin, flush=True)
        psql.stdout.readline()
        with subprocess.Popen(copy_command(lab, fleet.url)) as copying:
            eventually(lambda: fleet.query("SELECT 1 FROM pg_locks WHERE NOT granted"))
            copying.kill()
        fleet.query("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted")
    files = fleet.query("SELECT id FROM files ORDER BY id")
    assert "has not finished" in refusal(tmp_path, database=fleet.url)

    copy(lab, fleet.url)
    assert fleet.query("SELECT id FROM files ORDER BY id") == files
    assert contents_of(fleet.add("other"), lab.batch_id, lab.digests) == lab.contents


def test_a_copy_replaces_nothing_and_needs_a_lab_at_rest(daemon, fleet, relu, tmp_path):
    daemon.profile(relu)
    assert str(daemon.data) in copy(daemon, fleet.url, status=1)
    daemon.stop()
    mac = fleet.add("mac")
    assert "Stop its daemon first" in copy(daemon, fleet.url, status=1)
    job = mac.profile(relu)
    assert "already has jobs" in copy(daemon, fleet.url, status=1)
    assert mac.job(job["id"]) == job
    assert "no database" in refusal(tmp_path, copy_to=fleet.url)


def test_a_fleets_backup_is_a_lab_that_one_mac_can_open(lab, fleet, tmp_path):
    copy(lab, fleet.url)
    fleet.add("front", "--no-worker").cli("backup", tmp_path / "backup")
    (tmp_path / "restored").mkdir()
    run_cli("backup", tmp_path / "backup", "--restore", "--data-dir", tmp_path / "restored/data")
    restored = Daemon(tmp_path / "restored")
    fleet.callback(restored.stop)
    restored.cli("token", "confirm", "ci")
    assert contents_of(restored, lab.batch_id, lab.digests) == lab.contents
