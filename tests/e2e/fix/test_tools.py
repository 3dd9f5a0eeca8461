"""`aneprof tools`, with the real uv and with stand-ins for it."""

import json
import os
import signal
import subprocess

import pytest
from harness import EXAMPLE, PROGRAMS, TIMEOUT_S, run_cli
from python_tools import WITH_UV, with_coremltools

# It leaves half an environment, says so, and waits for a line that never comes.
STUCK_UV = """#!/bin/sh
[ "$1" = venv ] || exit 0
for last; do :; done
mkdir -p "$last/bin" && touch "$last/bin/python" && echo started && exec tail -f /dev/null
"""


@pytest.fixture
def account(tmp_path):
    """The variables of an account that has no tool yet, and whose uv has every package in its cache."""
    with_coremltools()
    return WITH_UV | {"HOME": str(tmp_path / "jane doe"), "ANEPROF_TOOLS_DIR": ""}


def states(**variables):
    listed = json.loads(run_cli("tools", "list", "--json", **variables).stdout)
    return {tool["name"]: tool["state"] for tool in listed["tools"]}


def with_uv(folder, script, account):
    (folder / "uv").write_text(script)
    (folder / "uv").chmod(0o755)
    return account | {"PATH": os.pathsep.join([str(folder), account["PATH"]])}


def test_a_running_daemon_finds_a_tool_once_it_is_installed(start_daemon, account, tmp_path):
    daemon, output = start_daemon(environment=account), tmp_path / "fixed.mlpackage"
    assert (
        "run: aneprof tools install coremltools" in daemon.cli("fix", EXAMPLE, "-o", output, status=2).stderr
    )
    assert not (tmp_path / "jane doe").exists()

    assert run_cli("tools", "install", "coremltools", **account).stdout == "coremltools 9.0 is installed.\n"
    assert "already" in run_cli("tools", "install", "coremltools", **account).stdout
    assert states(**account) == {"coremltools": "installed", "coreai": "absent", "iree": "absent"}
    assert daemon.get("/v1/machine").json()["tools"][0] == {
        "name": "coremltools",
        "state": "installed",
        "version": "9.0",
    }
    checks = {one["name"]: one["status"] for one in daemon.cli_json("diagnosis", "doctor")["checks"]}
    assert (checks["coremltools_tool"], checks["iree_tool"]) == ("ok", "skipped")
    daemon.cli("fix", EXAMPLE, "-o", output)
    assert output.exists()

    receipt = tmp_path / "jane doe/.aneprof/tools/coremltools/installed.txt"
    receipt.write_text("coremltools==8.3\n")
    assert "outdated" in daemon.cli("fix", EXAMPLE, "-o", output, "--force", status=2).stderr
    assert "is removed" in run_cli("tools", "remove", "coremltools", **account).stdout
    assert "was not installed" in run_cli("tools", "remove", "coremltools", **account).stdout
    assert not receipt.parent.exists()


def test_an_interrupted_install_counts_for_nothing_and_a_second_one_waits_for_it(account, tmp_path):
    command = [PROGRAMS / "aneprof", "tools", "install", "coremltools"]
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, env=os.environ | with_uv(tmp_path, STUCK_UV, account), **options) as first:
        try:
            assert "started\n" in iter(first.stderr.readline, "")
            assert states(**account)["coremltools"] == "absent"
            second = subprocess.Popen(command, env=os.environ | account, **options)
            assert second.stderr.readline().startswith("Waiting for another command")
        finally:
            os.killpg(first.pid, signal.SIGINT)
    with second:
        second.communicate(timeout=TIMEOUT_S)
    assert (second.returncode, states(**account)["coremltools"]) == (0, "installed")


def test_a_failed_install_says_why_and_leaves_nothing(account, tmp_path):
    failing = with_uv(
        tmp_path, '#!/bin/sh\n[ "$1" = --version ] || { echo No network >&2; exit 2; }\n', account
    )
    complaint = run_cli("tools", "install", "iree", status=2, **failing).stderr
    assert "No network" in complaint
    assert "uv could not install iree" in complaint
    assert not (tmp_path / "jane doe/.aneprof/tools/iree").exists()
    assert (
        "brew install uv"
        in run_cli("tools", "install", "iree", status=2, **account | {"PATH": "/none"}).stderr
    )
    assert (
        'Did you mean "coremltools"' in run_cli("tools", "install", "coremltool", status=2, **account).stderr
    )
