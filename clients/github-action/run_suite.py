"""Runs `aneprof suite` in a GitHub workflow. It needs only the Python 3.9 that comes with macOS's tools."""

from __future__ import annotations

import json
import os
import secrets
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from sticky_comment import GitHubError, StickyComment

BAD_USAGE = 2
LONGEST_EXCUSE = 4000


def given(name: str, default: str = "") -> str:
    return os.environ.get(f"INPUT_{name}") or default


def run_passing_signals(command: list[str]) -> tuple[int, str]:
    """A canceled workflow signals only this process, and aneprof must hear of it to cancel its jobs."""
    environment = {name: value for name, value in os.environ.items() if name != "INPUT_GITHUB_TOKEN"}
    if token := given("TOKEN"):
        environment["ANEPROF_TOKEN"] = token
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, errors="replace", env=environment
    ) as process:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: process.send_signal(received))
        complaints = process.communicate()[1]
    return process.returncode, complaints


def run_suite(suite: str) -> tuple[int, str]:
    """Gives the exit status and the report. Without a report, it says why, so that no old verdict stands."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.md")
        command = [given("PROGRAM", "aneprof"), "suite", f"./{suite}" if suite.startswith("-") else suite]
        command += [f"--report=markdown={report}"]
        command += [f"--url={given('URL')}"] if given("URL") else []
        try:
            status, complaints = run_passing_signals([*command, *shlex.split(given("ARGUMENTS"))])
        except OSError as error:
            status, complaints = BAD_USAGE, f"{error}. Put aneprof on the runner's PATH, or set `program`."
        except ValueError as error:
            status, complaints = BAD_USAGE, f"`arguments` cannot be read: {error}."
        print(complaints.rstrip(), flush=True)
        if report.exists():
            return status, report.read_text(encoding="utf-8")
    quoted = "".join(f"    {line}\n" for line in complaints[-LONGEST_EXCUSE:].splitlines())
    return status, f"## aneprof: the suite did not run\n\n{quoted}"


def append_to(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)


def pull_request_number() -> int | None:
    path = os.environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(path).read_bytes()) if path else {}
    return int(event["pull_request"]["number"]) if "pull_request" in event else None


def main() -> int:
    suite = given("SUITE", "aneprof.toml")
    # The runner would obey a line of a model's or a branch's name that starts with two colons.
    resume = secrets.token_hex()
    print(f"::stop-commands::{resume}", flush=True)
    status, report = run_suite(suite)
    print(f"::{resume}::")
    append_to("GITHUB_STEP_SUMMARY", report)
    append_to("GITHUB_OUTPUT", f"status={status}\n")

    # A canceled run must not write over the comment of the one that replaced it.
    was_canceled = status in (-signal.SIGINT, -signal.SIGTERM, 128 + signal.SIGINT)
    if (number := pull_request_number()) and not was_canceled:
        try:
            StickyComment(given("GITHUB_TOKEN"), number, given("COMMENT_KEY", suite)).put(report)
        except GitHubError as error:
            print(f"::warning::The report is only in the step summary. {error}")
    return status


if __name__ == "__main__":
    sys.exit(main())
