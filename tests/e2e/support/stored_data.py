"""Looks at what a daemon has stored."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from harness import digest_of


def assert_database_is_sound(data):
    """A copy is checked, because opening the file itself would do the daemon's recovery for it."""
    with tempfile.TemporaryDirectory() as folder:
        for file in data.glob("aneprof.db*"):
            shutil.copy(file, folder)
        with closing(sqlite3.connect(Path(folder, "aneprof.db"))) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert database.execute("PRAGMA foreign_key_check").fetchall() == []
            named = {digest for (digest,) in database.execute("SELECT digest FROM model_files")}
    assert named <= {f"sha256:{blob.name}" for blob in (data / "blobs").iterdir()}


def assert_files_are_sound(data):
    for blob in (data / "blobs").iterdir():
        assert digest_of(blob.read_bytes()) == f"sha256:{blob.name}"


def everything_served(daemon):
    jobs = [daemon.get(f"/v1/jobs/{job['id']}?ops=true&samples=true").json() for job in daemon.jobs()]
    return {
        "jobs": jobs,
        "events": [list(daemon.events(job["id"])) for job in jobs],
        "models": [daemon.get(f"/v1/models/{job['model']['id']}").json() for job in jobs],
        "history": daemon.history(),
        "machine": daemon.get("/v1/machine").json()["name"],
    }
