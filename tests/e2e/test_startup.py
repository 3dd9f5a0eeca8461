import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import PATIENCE_S, PROGRAMS


def refusal(tmp_path, **flags):
    """Starts a daemon that must not start, and returns what it said."""
    flags = {"listen": "127.0.0.1:0", "data_dir": tmp_path / "data", "lock_file": tmp_path / "lock"} | flags
    command = [
        PROGRAMS / "aneprofd",
        *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items()),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert (done.returncode in (1, 2), done.stdout) == (True, "")
    return done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"listen": "0.0.0.0:0"}, "only a loopback address"),
        ({"listen": "7468"}, "HOST:PORT"),
        ({"listen": "127.0.0.1:70000"}, "HOST:PORT"),
        ({"max_queued_jobs": "0"}, "above 0"),
        ({"database": "postgres://lab"}, "sqlite://FILE"),
        ({"worker": "/nowhere/worker"}, "/nowhere/worker"),
        ({"lock_file": "/nowhere/lock"}, "--lock-file"),
    ],
)
def test_a_bad_flag_is_named(tmp_path, flags, cause):
    assert cause in refusal(tmp_path, **flags)


def test_a_port_a_data_folder_or_a_database_in_use_is_refused(daemon, tmp_path):
    assert "in use" in refusal(tmp_path, listen=f"127.0.0.1:{daemon.port}")
    assert "Another aneprofd" in refusal(tmp_path, data_dir=daemon.data)
    assert "Another aneprofd" in refusal(tmp_path, database=f"sqlite://{daemon.data}/aneprof.db")


def test_someone_elses_scratch_folder_is_left_alone(tmp_path):
    notes = tmp_path / "data/scratch/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    assert "not aneprof's" in refusal(tmp_path)
    assert notes.read_text() == "mine"


def test_a_database_from_a_newer_version_is_refused(daemon, tmp_path):
    daemon.stop()
    with closing(sqlite3.connect(daemon.data / "aneprof.db")) as database:
        database.execute("PRAGMA user_version = 999")
    assert "newer aneprofd" in refusal(tmp_path, data_dir=daemon.data)


def test_a_machine_keeps_the_name_that_it_had_at_its_first_start(daemon):
    record = daemon.data / "machine-name"
    assert record.read_text() == daemon.get("/v1/machine").json()["name"] + "\n"
    record.write_text("before-dhcp\n")
    daemon.restart()
    assert daemon.get("/v1/machine").json()["name"] == "before-dhcp"


def test_a_config_file_sets_what_flags_set(start_daemon, tmp_path):
    config = tmp_path / "aneprof.toml"
    text = f'machine = "mini 1"  # the lab\'s\r\ndatabase = "sqlite://{tmp_path}/own.db"\r\n'
    config.write_text(text, encoding="utf-8-sig")
    assert start_daemon("--config", config).get("/v1/machine").json()["name"] == "mini 1"
    assert (tmp_path / "own.db").exists()

    config.write_text('machin = "mini-1"\n')
    assert "machin" in refusal(tmp_path, config=config)


def test_a_name_cannot_forge_a_line_of_the_log(daemon, relu):
    daemon.profile(relu, model={"path": str(relu), "name": "a\nforged \x1b[2J"})
    assert all(re.match(r"\d{4}-[^\x1b]*$", line) for line in daemon.log.read_text().splitlines())
