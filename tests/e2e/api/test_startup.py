import re
import subprocess
import tomllib

import pytest
from harness import PROGRAMS, refusal


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"listen": "0.0.0.0:0"}, "aneprof token create"),
        ({"path_roots": "/nowhere"}, "--path-roots"),
        ({"allowed_hosts": "*.example.com"}, "whole names"),
        ({"tls_key": "key.pem"}, "--tls-certificate"),
        ({"keep_models_days": "-1"}, "from 0 up"),
        ({"max_model_bytes": "lots"}, "--max-model-bytes"),
        ({"listen": "7468"}, "HOST:PORT"),
        ({"listen": "127.0.0.1:70000"}, "HOST:PORT"),
        ({"max_queued_jobs": "0"}, "above 0"),
        ({"database": "mysql://lab"}, "sqlite://FILE"),
        ({"s3_url": "https://localhost/models"}, "needs --database postgresql://"),
        ({"lease_s": "0.5"}, "at least 1"),
        ({"worker": "/nowhere/worker"}, "/nowhere/worker"),
        ({"lock_file": "/nowhere/lock"}, "--lock-file"),
    ],
)
def test_a_bad_flag_is_named(tmp_path, flags, cause):
    assert cause in refusal(tmp_path, **flags)


@pytest.mark.usefixtures("sqlite")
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


def test_a_machine_keeps_the_name_that_it_had_at_its_first_start(daemon):
    record = daemon.data / "machine-name"
    assert record.read_text() == daemon.get("/v1/machine").json()["name"] + "\n"
    record.write_text("before-dhcp\n")
    daemon.restart()
    assert daemon.get("/v1/machine").json()["name"] == "before-dhcp"


@pytest.mark.usefixtures("sqlite")
def test_a_config_file_sets_what_flags_set(start_daemon, tmp_path):
    config = tmp_path / "aneprof.toml"
    text = f'machine = "mini 1"  # the lab\'s\r\ndatabase = "sqlite://{tmp_path}/own.db"\r\n'
    config.write_text(text, encoding="utf-8-sig")
    assert start_daemon("--config", config).get("/v1/machine").json()["name"] == "mini 1"
    assert (tmp_path / "own.db").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('machin = "mini-1"', 'Did you mean "machine"?'),
        ('main-branches = ["main"\nmax-job-s = 5', "array"),
        ("allowed-hosts = [\u201clab\u201d]", "lab"),
        ("[limits]", "no [sections]"),
        ("keep-models-bytes = 50 GB", "50 GB"),
        ('keep-models-bytes = "1.5TB"', "1500GB"),
        ("max-job-s = -1", "above 0"),
    ],
)
def test_a_mistake_in_the_config_file_is_shown_with_its_place(tmp_path, line, cause):
    config = tmp_path / "lab.toml"
    config.write_text(f"# ours\n{line}\n")
    complaint = refusal(tmp_path, config=config)
    assert cause in complaint
    assert re.search(r"lab\.toml(:2|.* [23] \|)", complaint, re.DOTALL)


def test_a_bad_variable_or_a_missing_file_is_named(tmp_path, monkeypatch):
    assert "absent.toml" in refusal(tmp_path, config=tmp_path / "absent.toml")
    monkeypatch.setenv("ANEPROF_MAX_JOB_S", "long")
    assert "ANEPROF_MAX_JOB_S" in refusal(tmp_path)


def test_a_path_in_the_config_file_may_start_from_home(start_daemon, tmp_path):
    (tmp_path / "lab.toml").write_text('log-file = "~/aneprofd.log"')
    start_daemon("--config=~/lab.toml", environment={"HOME": str(tmp_path)})
    assert "keeps its data" in (tmp_path / "aneprofd.log").read_text()


def test_the_database_file_may_start_from_home(start_daemon, tmp_path):
    start_daemon("--database", "sqlite://~/lab.db", environment={"HOME": str(tmp_path)})
    assert (tmp_path / "lab.db").exists()


def test_a_flag_wins_over_a_variable_and_that_over_the_file(start_daemon, tmp_path):
    config = tmp_path / "aneprofd.toml"
    config.write_text('machine = "file"\nmax_json_bytes = "1KiB"\n')
    variables = {"ANEPROF_CONFIG": str(config), "ANEPROF_MACHINE": "variable"}
    for flags, name in [((), "variable"), (("--machine", "flag"), "flag")]:
        daemon = start_daemon(*flags, environment=variables)
        assert daemon.get("/v1/machine").json()["name"] == name
        assert "1024 bytes" in daemon.post("/v1/jobs", b" " * 1025).problem(413, "too_large")


def test_the_printed_config_has_every_flag_and_works_with_all_of_them_uncommented(
    start_daemon, tmp_path, relu
):
    text, usage = (
        subprocess.check_output([PROGRAMS / "aneprofd", flag], text=True)
        for flag in ("--print-config", "--help")
    )
    assert tomllib.loads(text) == {}
    config = tmp_path / "aneprofd.toml"
    config.write_text(re.sub(r"(?m)^# ([a-z\d-]+ = )", r"\1", text))
    flags = set(re.findall(r"--([a-z\d-]+)", usage)) - {
        "help",
        "version",
        "config",
        "print-config",
        "copy-to",
    }
    assert set(tomllib.loads(config.read_text())) == flags
    assert start_daemon("--config", config).profile(relu)["state"] == "succeeded"
