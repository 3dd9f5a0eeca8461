"""Backups, migrations, and databases that must not be opened."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from chaos import kill_again_and_again
from harness import EXAMPLE, QUICK, ROOT, WAIT, refusal, run_cli
from model_builders import files_of

# A fleet's backups are in test_fleet_copy.py.
pytestmark = pytest.mark.usefixtures("sqlite")


def everything_served(daemon):
    jobs = [daemon.get(f"/v1/jobs/{job['id']}?ops=true&samples=true").json() for job in daemon.jobs()]
    return {
        "jobs": jobs,
        "events": [list(daemon.events(job["id"])) for job in jobs],
        "models": [daemon.get(f"/v1/models/{job['model']['id']}").json() for job in jobs],
        "history": daemon.history(),
        "machine": daemon.get("/v1/machine").json()["name"],
    }


@pytest.fixture
def used_daemon(daemon, relu):
    daemon.profile(EXAMPLE)
    daemon.profile(relu, context={"branch": "main", "commit": "c1"})
    return daemon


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
    assert len(list(copy.parent.iterdir())) == 5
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


def rewrite_in_format(data, number):
    """The migrations so far make the tables, and each takes the columns that it shares with today's."""
    source = (ROOT / "server/store/migrations.cpp").read_text()
    new = (data / "aneprof.db").rename(data.parent / "new.db")
    with closing(sqlite3.connect(data / "aneprof.db", autocommit=True)) as old:
        for migration in re.findall(r'R"sql\((.*?)\)sql"', source, re.DOTALL)[:number]:
            old.executescript(migration)
        old.execute("ATTACH ? AS new", [str(new)])
        for (table,) in old.execute("SELECT name FROM main.sqlite_schema WHERE type = 'table'").fetchall():
            then, now = (
                {row[1] for row in old.execute(f"PRAGMA {side}.table_info({table})")}
                for side in ("main", "new")
            )
            columns = ", ".join(then & now)
            old.execute(f"DELETE FROM main.{table}")
            old.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM new.{table}")
        old.executescript(f"PRAGMA main.user_version = {number}; PRAGMA main.journal_mode = WAL")


def dump_of(file):
    with closing(sqlite3.connect(file)) as database:
        return [database.execute("PRAGMA user_version").fetchone(), *sorted(database.iterdump())]


def test_format_1_is_backed_up_and_then_opens_whole(used_daemon, relu):
    served = everything_served(used_daemon)
    with used_daemon.queue_held():
        queued = used_daemon.submit(relu)
        used_daemon.stop()
    rewrite_in_format(used_daemon.data, 1)
    before = dump_of(used_daemon.data / "aneprof.db")
    used_daemon.start()
    assert dump_of(used_daemon.data / "aneprof.db.format-1") == before
    assert used_daemon.wait(queued)["state"] == "succeeded"
    used_daemon.delete(f"/v1/jobs/{queued}")
    for job in served["jobs"]:
        job["machine"] = None
    assert everything_served(used_daemon) == served
    assert set(used_daemon.post("/v1/clean-up").json().values()) == {0}


@pytest.mark.parametrize("number", [2, 3, 4])
def test_the_points_of_a_later_format_keep_their_order_commits_and_origin(used_daemon, number):
    at_once = {"commit_time": "2026-01-01T00:00:00Z"}
    results = [{"predict_ms": value, "context": at_once | {"commit": f"c{value}"}} for value in (3, 1, 2)]
    used_daemon.import_results(results).json(201)
    before = used_daemon.history()
    assert [series["points"][0]["imported"] for series in before] == [False, False, True]
    assert [point["commit"] for point in before[-1]["points"]] == ["c3", "c1", "c2"]
    used_daemon.stop()
    rewrite_in_format(used_daemon.data, number)
    used_daemon.start()
    assert used_daemon.history() == before


def test_a_migration_that_fails_at_its_end_changes_nothing(used_daemon, tmp_path):
    used_daemon.stop()
    rewrite_in_format(used_daemon.data, 1)
    with closing(sqlite3.connect(used_daemon.data / "aneprof.db")) as database:
        database.execute("ALTER TABLE models ADD COLUMN used_at")
    before = dump_of(used_daemon.data / "aneprof.db")
    assert "used_at" in refusal(tmp_path, data_dir=used_daemon.data)
    assert dump_of(used_daemon.data / "aneprof.db") == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content[:60] + (999).to_bytes(4) + content[64:], "newer aneprofd"),
        (lambda content: content[:60] + bytes(4) + content[64:], "another program's"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:8192] + b"\xff" * 8192 + content[16384:], "damaged"),
        (lambda _: b"not a database", "damaged"),
        (lambda _: b"", "missing or empty"),
    ],
    ids=["newer", "foreign", "cut", "overwritten", "text", "empty"],
)
def test_a_database_that_cannot_be_trusted_is_refused_untouched(daemon, relu, tmp_path, change, cause):
    daemon.add_model(relu)
    daemon.stop()
    database = daemon.data / "aneprof.db"
    content = change(database.read_bytes())
    database.write_bytes(content)
    assert cause in refusal(tmp_path, data_dir=daemon.data)
    assert (database.read_bytes(), len(files_of(daemon.data / "blobs"))) == (content, 1)


def test_a_lost_database_is_not_taken_for_a_new_one(used_daemon, tmp_path):
    used_daemon.stop()
    (used_daemon.data / "aneprof.db").unlink()
    assert "missing or empty" in refusal(tmp_path, data_dir=used_daemon.data)


def test_a_few_kills_at_random_moments_lose_and_double_nothing(tmp_path):
    assert kill_again_and_again(tmp_path, rounds=6)["jobs"] > 0
