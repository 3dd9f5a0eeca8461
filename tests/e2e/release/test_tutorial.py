"""The commands that the README and the guides show. Those that download a model are in tests/full."""

import re
import socket
import subprocess
import sys

import pytest
from manual import Reader, steps_of
from python_tools import WITH_UV, with_coremltools
from stand_ins.service_account import STAND_IN, Account


@pytest.fixture
def reader(start_daemon, tmp_path):
    daemon = start_daemon(environment=with_coremltools())
    variables = with_coremltools() | WITH_UV | {"ANEPROF_URL": daemon.url, "no_proxy": "*"}
    return Reader(tmp_path, variables, {"localhost:7468": daemon.url})


def test_getting_started_goes_as_it_says(reader):
    check, _, _, profile, comparison = reader.follow("docs/getting-started.md")
    assert "unsupported_op" in check
    assert "slowest first" in profile
    assert "two-seconds against keyword-spotter" in comparison


def test_the_readmes_call_gives_a_job(reader):
    _, call, _ = steps_of("README.md")[-1]
    assert '"state":"succeeded"' in reader.type(call)


def test_finding_why_a_model_got_slower(reader):
    _, history, diff, comparison = reader.follow("docs/guides/finding-a-slowdown.md")
    assert "commit-8" in history
    assert re.search("removed +lstm", diff)
    assert "regressed" in comparison


def test_ci_with_a_lab_mac(tmp_path):
    account = Account(tmp_path, "launchd")
    settings = account.data / "aneprofd.toml"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    replacements = {
        "bench.example.com": "localhost",
        "0.0.0.0": "127.0.0.1",
        "7468": str(port),
        # The account's file already has a `listen`, so that no test takes the default port.
        "cat >>": "cat >",
    }
    try:
        outputs = Reader(tmp_path, account.environment | {"no_proxy": "*"}, replacements).follow(
            "docs/guides/ci-with-a-lab-mac.md"
        )
    finally:
        subprocess.run([sys.executable, STAND_IN, "stop"], env=account.environment, check=True)
    assert "tls-certificate" in settings.read_text()
    assert f"https://localhost:{port}/#/batches/" in outputs[-1]
