"""Backups lose nothing, and a restore gives nothing away."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from harness import EXAMPLE, QUICK, WAIT, run_cli
from sample_models.model_builders import files_of
from stored_data import everything_served

# A fleet's backups are in test_fleet_copy.py.
pytestmark = pytest.mark.usefixtures("sqlite")


def restore(start_daemon, tmp_path, *flags):
    run_cli("backup", tmp_path / "backup", "--restore", "--data-dir", tmp_path / "daemon-1/data", *flags)
    return start_daemon()


def generations_of(folder):
    return [
        one["generation"]
        for one in json.loads(run_cli("backup", folder, "--list", "--json").stdout)["generations"]
    ]


def test_a_restored_backup_serves_the_same_jobs_models_history_and_tokens(
    used_daemon, start_daemon, tmp_path
):
    token = used_daemon.user("ci").token
    served = everything_served(used_daemon)
    used_daemon.cli("backup", tmp_path / "my backup")
    run_cli("backup", tmp_path / "my backup", "--restore", "--data-dir", tmp_path / "daemon-1/data")
    restored = start_daemon()
    assert everything_served(restored) == served
    assert files_of(restored.data / "blobs") == files_of(used_daemon.data / "blobs")
    request = {"model": {"id": served["models"][0]["id"]}} | QUICK
    restored.cli("token", "confirm", "ci")
    assert restored.holding(token).post("/v1/jobs", request, WAIT).json()["state"] == "succeeded"


def test_jobs_that_ran_or_waited_during_a_backup_run_after_the_restore(
    faulty_daemon, worker, start_daemon, relu, tmp_path
):
    worker.hang_while_loading()
    ids = [faulty_daemon.submit(relu), faulty_daemon.submit(EXAMPLE)]
    faulty_daemon.wait_for_stage(ids[0], "load")
    run_cli("backup", tmp_path / "backup", "--data-dir", faulty_daemon.data)
    run_cli("backup", tmp_path / "backup", "--restore", "--data-dir", tmp_path / "daemon-1/data")
    restored = start_daemon()
    assert [restored.wait(job_id)["state"] for job_id in ids] == ["succeeded"] * 2


def test_a_second_backup_copies_only_what_is_new_or_damaged(used_daemon, relu, tmp_path):
    def back_up():
        return json.loads(used_daemon.cli("backup", tmp_path / "backup", "--json").stdout)

    first = back_up()
    assert (first["files"], first["copied_bytes"]) == (5, first["size_bytes"])
    model = used_daemon.add_model(relu)
    copy = tmp_path / "backup/backup-files" / model["id"].removeprefix("sha256:")
    copy.unlink()
    copy.write_bytes(b"rot")
    command = ["backup", tmp_path / "backup", "--restore", "--data-dir", tmp_path / "new"]
    assert "damaged" in run_cli(*command, status=2).stderr

    database = back_up()["copied_bytes"] - model["size_bytes"]
    assert database == json.loads((tmp_path / "backup/backup.json").read_text())["database"]["size_bytes"]
    run_cli(*command)


def test_a_backup_and_a_restore_overwrite_nothing(used_daemon, start_daemon, tmp_path):
    assert "not a backup" in used_daemon.cli("backup", tmp_path, status=2).stderr
    used_daemon.cli("backup", tmp_path / "backup")
    backup = files_of(tmp_path / "backup")
    for arguments, cause in [
        ([tmp_path / "backup", "--restore", "--data-dir", used_daemon.data], "has a database already"),
        ([tmp_path, "--restore", "--data-dir", tmp_path / "new"], "not a finished backup"),
        ([tmp_path / "backup", "--data-dir", tmp_path / "typo"], "not a daemon's data folder"),
        ([tmp_path / "backup", "--url", start_daemon().url], "another database"),
    ]:
        assert cause in run_cli("backup", *arguments, status=2).stderr
    assert files_of(tmp_path / "backup") == backup


def test_no_token_works_after_a_restore_until_an_admin_confirms_it(daemon, start_daemon, tmp_path):
    kept, leaked, gone = (daemon.user(name, "admin").token for name in ("kept", "leaked", "gone"))
    daemon.cli("token", "revoke", "gone")
    daemon.cli("backup", tmp_path / "backup")
    daemon.cli("token", "revoke", "leaked")
    restored = restore(start_daemon, tmp_path)
    assert "token confirm" in restored.holding(leaked).post("/v1/tokens/leaked/confirm").problem(
        401, "unauthorized"
    )
    assert "aneprof token confirm kept leaked" in restored.cli("token", "list").stdout
    restored.cli("token", "confirm", "kept")
    assert "stays so" in restored.cli("token", "confirm", "gone", status=2).stderr
    restored.restart()
    assert [restored.holding(token).get("/v1/jobs").status for token in (kept, leaked, gone, None)] == [
        200,
        401,
        401,
        401,
    ]


def test_a_backup_from_before_the_first_token_does_not_come_back_open(daemon, start_daemon, relu, tmp_path):
    daemon.cli("backup", tmp_path / "backup")
    restored = restore(start_daemon, tmp_path)
    restored.restart()
    assert "token confirm owner" in restored.holding(None).get("/v1/jobs").problem(401, "unauthorized")
    assert restored.profile(relu)["state"] == "succeeded"
    run_cli("token", "confirm", "owner", "--data-dir", restored.data)
    assert restored.holding(None).get("/v1/jobs").status == 200


def test_an_earlier_generation_still_has_what_was_deleted(used_daemon, start_daemon, tmp_path):
    served = everything_served(used_daemon)
    used_daemon.cli("backup", tmp_path / "backup")
    # Version 0.1.0 wrote only the manifest at the top.
    shutil.rmtree(tmp_path / "backup/generations")
    used_daemon.cli(
        "delete", *(job["id"] for job in served["jobs"]), *(model["id"] for model in served["models"])
    )
    used_daemon.cli("backup", tmp_path / "backup")
    _, before = generations_of(tmp_path / "backup")
    assert (
        "--list"
        in run_cli("backup", tmp_path / "backup", "--restore", "--generation", "1999", status=2).stderr
    )
    assert everything_served(restore(start_daemon, tmp_path, "--generation", before)) == served


def test_the_latest_generations_stay_and_the_last_of_each_recent_day(daemon, tmp_path):
    folder = tmp_path / "backup"
    daemon.cli("backup", folder)
    manifest = json.loads((folder / "backup.json").read_text())
    noon = datetime.now(UTC).replace(hour=12, minute=0, second=0, microsecond=0)
    names = {}
    for days, hours in [(2, 0), (2, 1), (40, 0)]:
        time = (noon - timedelta(days=days, hours=hours)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        names[days, hours] = time.replace(":", "-")
        (folder / f"generations/{names[days, hours]}.json").write_text(
            json.dumps(manifest | {"created_at": time})
        )
    daemon.cli("backup", folder, "--keep", 2)
    assert generations_of(folder)[2:] == [names[2, 0]]
    daemon.user("ci")
    daemon.cli("backup", folder, "--keep", 1, "--keep-days", 0)
    assert (len(generations_of(folder)), len(files_of(folder / "backup-files"))) == (1, 1)


def test_a_file_that_the_daemon_has_lost_stays_in_the_backup_or_is_named(used_daemon, start_daemon, tmp_path):
    served = everything_served(used_daemon)
    sound = files_of(used_daemon.data / "blobs")
    used_daemon.cli("backup", tmp_path / "backup")
    file = next((used_daemon.data / "blobs").iterdir())
    file.chmod(0o644)
    file.write_bytes(b"rot")
    used_daemon.cli("backup", tmp_path / "backup", "--keep", 1, "--keep-days", 0)
    assert file.name in used_daemon.cli("backup", tmp_path / "another", status=1).stderr
    restored = restore(start_daemon, tmp_path)
    assert (everything_served(restored), files_of(restored.data / "blobs")) == (served, sound)


def test_copies_of_the_database_neither_pile_up_nor_fill_the_disk(daemon, start_daemon, tmp_path):
    for number in range(3):
        daemon.user(f"user-{number}")
        daemon.post("/v1/backups").json(201)
    assert len(files_of(daemon.data / "scratch")) == 1
    daemon.cli("backup", tmp_path / "backup")
    assert files_of(daemon.data / "scratch") == {}
    assert "--min-free-bytes" in start_daemon("--min-free-bytes", "900TB").post("/v1/backups").problem(
        507, "disk_full"
    )


def test_a_restored_lab_keeps_its_retention(start_daemon, tmp_path, relu):
    daemon = start_daemon("--keep-models-days=50000")
    model = daemon.add_model(relu)
    daemon.change_database("UPDATE models SET used_at = 1")
    daemon.cli("backup", tmp_path / "backup")
    restored = restore(lambda: start_daemon("--keep-unused-s=0"), tmp_path)
    restored.post("/v1/clean-up").json()
    assert restored.get(f"/v1/models/{model['id']}").status == 200
