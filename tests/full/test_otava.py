"""Apache Otava reads our CSV."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest

CONFIGURATION = """
tests:
  encoder:
    type: csv
    file: history.csv
    time_column: time
    attributes: [commit]
    metrics: {predict_ms: {direction: -1}}
"""


@pytest.fixture
def otava(tmp_path):
    """In an environment of its own, since it pins NumPy."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", "apache-otava==0.8.*"], check=True)
    return tmp_path / "venv/bin/otava"


def test_otava_finds_the_same_commit_in_our_csv(daemon, otava, tmp_path):
    rows = "".join(
        f"c{day},2026-01-{day:02},{(10 if day < 16 else 12) + day % 3 / 50}\n" for day in range(1, 31)
    )
    daemon.import_results("commit,time,predict_ms\n" + rows, benchmark="encoder", branch="main").json(201)
    (tmp_path / "history.csv").write_bytes(daemon.get("/v1/history?format=csv").body)
    (tmp_path / "otava.yaml").write_text(CONFIGURATION)
    command = [
        otava,
        "analyze",
        "--config-file",
        "otava.yaml",
        "--since",
        "2025-01-01",
        "--output",
        "json",
        "encoder",
    ]
    found = json.loads(subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout)[
        "encoder"
    ]
    (series,) = daemon.history()
    assert [change["commit"] for change in series["change_points"]] == ["c16"]
    assert [change["time"] for change in found] == [datetime(2026, 1, 16, tzinfo=UTC).timestamp()]
