"""The commands that the README and the tutorials show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAMS, ROOT, TIMEOUT_S


def steps_of(page):
    """Each block of commands, with the block of text that follows it."""
    return re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def shell(daemon, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(PROGRAMS), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(commands):
        done = subprocess.run(
            ["sh", "-ec", commands.replace("build/bin/", "").replace("localhost:7468", daemon.url)],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "ANEPROF_URL": daemon.url, "no_proxy": "*"},
            capture_output=True,
            text=True,
            timeout=3 * TIMEOUT_S,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_ane_loop_goes_as_the_tutorial_shows(shell):
    steps = steps_of("docs/ane-loop.md")
    assert sum(bool(shown) for _, shown in steps) == 2
    for commands, shown in steps:
        printed = shell(commands)
        assert shown in printed
    assert "The two sides' outputs agree" in printed


def test_getting_started_goes_as_it_says(shell):
    profile, fallback, comparison, history = (
        shell(commands) for commands, _ in steps_of("docs/getting-started.md")
    )
    assert "slowest first" in profile
    assert "Fix: Unroll" in fallback
    assert "two-seconds against keyword-spotter" in comparison
    assert "commit-8" in history


def test_the_readmes_report_is_what_its_command_prints_and_its_call_gives_a_job(shell):
    (report, shown), _, (call, _) = steps_of("README.md")
    assert shown in shell(report)
    assert '"state":"succeeded"' in shell(call)
