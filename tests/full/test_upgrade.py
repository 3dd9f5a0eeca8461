"""A running service of the first release is upgraded in place, with jobs in its queue."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest
from fleet import eventually
from harness import EXAMPLE, PROGRAMS, QUICK_FLAGS, ROOT, TIMEOUT_S
from stand_ins.service_account import STAND_IN, Account

FIRST_RELEASE = "7e2fc1c"
NAMES = ("aneprof", "aneprofd", "aneprof-worker")


@pytest.fixture(scope="module")
def old_programs():
    """Builds the release from Git's history with its own `./dev`, which is quick the second time."""
    source = ROOT / "build/releases" / FIRST_RELEASE
    if not (source / "dev").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
    subprocess.run([source / "dev", "build"], capture_output=True, check=True)
    return source / "build/bin"


def install(programs, folder):
    """Each program is renamed into place, because 0.1.0 fails any job that finds its worker missing."""
    for name in NAMES:
        shutil.copy(programs / name, folder / "incoming")
        (folder / "incoming").replace(folder / name)


@pytest.fixture
def account(tmp_path, old_programs):
    (tmp_path / "bin").mkdir()
    install(old_programs, tmp_path / "bin")
    account = Account(tmp_path, "launchd", programs=tmp_path / "bin")
    with (account.data / "aneprofd.toml").open("a") as settings:
        settings.write("max-cooldown-s = 0\nmin-free-bytes = 0\n")
    yield account
    subprocess.run([sys.executable, STAND_IN, "stop"], env=account.environment, check=True)


def answer(account, *arguments):
    return json.loads(account.cli(*arguments, "--json").stdout)


def submit(account, commit, *flags):
    place = ["--project=asr", "--branch=main", f"--commit={commit}"]
    return answer(account, "profile", EXAMPLE, *place, *flags)["jobs"][0]


def states(account, jobs):
    return [job["state"] for job in answer(account, "jobs", *(job["id"] for job in jobs))["jobs"]]


@pytest.mark.parametrize("service", ["stopped", "paused", "left running"])
def test_no_job_result_or_token_is_lost(account, service):
    is_paused = service == "paused"
    account.service("install")
    assert account.cli("--version").stdout.startswith("0.1.0")
    old_daemon = psutil.Process(int((account.state / "pid").read_text()))
    ended = submit(account, "c0", *QUICK_FLAGS)
    token = answer(account, "token", "create", "ci", "--scope=submit")["token"]
    if is_paused:
        account.cli("queue", "pause")
    # The first job has so many launches that it is still running when its worker is replaced.
    waiting = [submit(account, "c1", "--no-wait", "--launches=20", "--budget-s=0.1")]
    waiting += [submit(account, commit, "--no-wait", *QUICK_FLAGS) for commit in ("c2", "c3")]
    if not is_paused:
        eventually(lambda: states(account, waiting) == ["running", "queued", "queued"])

    if service == "stopped":
        account.service("stop")
    install(PROGRAMS, account.programs)
    if not is_paused:
        old_daemon.wait(TIMEOUT_S)
    assert account.service("install")["running"]
    if is_paused:
        assert states(account, waiting) == ["queued"] * 3
        account.cli("queue", "resume")
    account.cli("queue", "drain")

    assert states(account, waiting) == ["succeeded"] * 3
    (stored,) = answer(account, "jobs", ended["id"])["jobs"]
    assert stored["result"]["measurements"][0]["predict"] == ended["result"]["measurements"][0]["predict"]
    account.environment["ANEPROF_TOKEN"] = token
    (series,) = answer(account, "history", "--project=asr")["series"]
    assert [point["commit"] for point in series["points"]] == ["c0", "c1", "c2", "c3"]
