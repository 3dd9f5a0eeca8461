"""Migrations, and databases that must not be opened."""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest
from chaos import kill_again_and_again
from harness import ROOT, refusal
from sample_models.model_builders import files_of

pytestmark = pytest.mark.usefixtures("sqlite")


def released_lab(folder):
    """The data folder of the first release, whose format is the baseline."""
    with tarfile.open(ROOT / "tests/releases/0.1.0/sqlite.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "data"


def tables_of(file):
    """Each table's columns and keys, and each index's definition."""
    with closing(sqlite3.connect(file)) as database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_schema").fetchall()
        return {
            name: sql
            if kind == "index"
            else [
                database.execute(f"PRAGMA {facts}({name})").fetchall()
                for facts in ("table_info", "foreign_key_list")
            ]
            for kind, name, sql in schema
        }


def dump_of(file):
    with closing(sqlite3.connect(file)) as database:
        return [database.execute("PRAGMA user_version").fetchone(), *sorted(database.iterdump())]


def test_a_migrated_database_is_backed_up_first_and_has_the_tables_of_a_new_one(start_daemon, tmp_path):
    data = released_lab(tmp_path / "daemon-0")
    before = dump_of(data / "aneprof.db")
    migrated, new = start_daemon("--no-worker"), start_daemon()
    assert dump_of(data / "aneprof.db.format-5") == before
    assert tables_of(migrated.data / "aneprof.db") == tables_of(new.data / "aneprof.db")


def test_a_job_that_was_queued_for_a_machine_still_waits_for_that_one(start_daemon, tmp_path):
    data = released_lab(tmp_path / "daemon-0")
    queued = json.loads((data.parent / "expected.json").read_text())["queued"]
    with closing(sqlite3.connect(data / "aneprof.db", autocommit=True)) as database:
        database.execute("INSERT INTO needs VALUES ('r', ?)", ['the label "very \\"quiet\\""'])
        database.execute("UPDATE jobs SET route = 'r' WHERE id = ?", [queued])
    daemon = start_daemon("--clean-up-interval-s", "0")
    daemon.post("/v1/queue/resume").json()
    assert 'with the label "very \\"quiet\\""' in daemon.job(queued)["waiting_for"]
    daemon.command += ["--labels", 'very "quiet"']
    daemon.restart()
    assert daemon.wait(queued)["state"] == "succeeded"


def test_a_migration_that_fails_at_its_end_changes_nothing(tmp_path):
    data = released_lab(tmp_path / "lab")
    with closing(sqlite3.connect(data / "aneprof.db")) as database:
        database.execute("ALTER TABLE queue ADD COLUMN round")
    before = dump_of(data / "aneprof.db")
    assert "round" in refusal(tmp_path, data_dir=data)
    assert dump_of(data / "aneprof.db") == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda content: content[:60] + (999).to_bytes(4) + content[64:], "newer aneprofd"),
        (lambda content: content[:60] + bytes(4) + content[64:], "another program's"),
        (lambda content: content[:60] + (4).to_bytes(4) + content[64:], "first release"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:8192] + b"\xff" * 8192 + content[16384:], "damaged"),
        (lambda _: b"not a database", "damaged"),
        (lambda _: b"", "missing or empty"),
    ],
    ids=["newer", "foreign", "unreleased", "cut", "overwritten", "text", "empty"],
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
