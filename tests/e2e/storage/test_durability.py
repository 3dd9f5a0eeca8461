"""Migrations, and databases that must not be opened."""

import re
import sqlite3
from contextlib import closing

import pytest
from chaos import kill_again_and_again
from harness import ROOT, refusal
from model_builders import files_of
from stored_data import everything_served

pytestmark = pytest.mark.usefixtures("sqlite")


def rewrite_in_format(data, number):
    """The migrations so far make the tables, and each takes the columns that it shares with today's."""
    source = (ROOT / "server/store/sql/migrations.cpp").read_text()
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
        job.pop("recorded", None)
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
