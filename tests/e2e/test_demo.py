"""What `./dev demo` and /llms.txt tell a newcomer to type."""

import json
import os
import re
import shutil
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from harness import EXAMPLE, PATIENCE_S, PROGRAMS, ROOT


def shell(command, folder=ROOT, **variables):
    environment = os.environ | {"no_proxy": "*"} | variables
    return subprocess.check_output(
        ["bash", "-c", command], cwd=folder, env=environment, text=True, timeout=PATIENCE_S
    )


@pytest.fixture
def demo(tmp_path):
    environment = os.environ | {
        "ANEPROF_TEST_BIN": str(PROGRAMS),
        "ANEPROF_LOCK_FILE": str(tmp_path / "lock"),
        "ANEPROF_DEMO_DIR": str(tmp_path / "our demo"),
    }

    def run(*arguments):
        command = [ROOT / "tools/demo.sh", *arguments]
        return subprocess.check_output(command, env=environment, text=True, timeout=3 * PATIENCE_S)

    yield run
    run("stop")


def test_the_demo_leaves_a_daemon_with_a_history_and_stops_it_when_asked(demo):
    output = demo()
    assert "Cold compile" in output
    url = output.split()[-1]
    assert "<title>aneprof</title>" in shell(f"curl -s {url}")
    (series,) = json.loads(shell(f"curl -s '{url}v1/history?project=demo'"))["series"]
    assert (len(series["points"]), len({point["model"] for point in series["points"]})) == (15, 3)

    submit, report, history = re.findall(r"^  curl .*", output, re.MULTILINE)
    job_id = json.loads(shell(submit))["id"]
    assert "slowest first" in shell(report.replace("JOB_ID", job_id))
    assert job_id in shell(history)

    assert "Stopping" in demo("stop")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(url).port))
    assert "not running" in demo("stop")


def test_the_demo_of_a_fleet_has_two_machines_and_leaves_nothing_behind(demo, tmp_path):
    output = demo("--fleet")
    assert "Machine second:" in output
    machines = json.loads(shell(f"curl -s {output.split()[-1]}v1/machines"))["machines"]
    assert [machine["name"] for machine in machines] == ["first", "second"]
    postgres = (tmp_path / "our demo/postgres").resolve(strict=True)
    demo("stop")
    assert not postgres.exists()


def test_an_agent_with_only_curl_can_follow_the_guide(daemon, tmp_path):
    guide = daemon.holding(None).get("/llms.txt").body.decode()
    assert len(guide) < 4000
    upload, fallback, again, submit, report, compare, changes, history = [
        line for block in re.findall(r"```sh\n(.*?)```", guide, re.DOTALL) for line in block.splitlines()
    ]
    names = {"URL": daemon.url}
    for name, package in {"FIXED": ROOT / "examples/variants/unrolled.mlpackage", "MODEL": EXAMPLE}.items():
        shutil.copytree(package, tmp_path / name / "encoder.mlpackage")
        names[name] = json.loads(shell(upload, tmp_path / name, **names))["models"][0]["id"]
    assert "Fix: Unroll" in shell(fallback, **names)
    assert "gone  unsupported_op" in shell(again, **names)
    names["JOB"] = json.loads(shell(submit, **names))["id"]
    assert "Cold compile" in shell(report, **names)
    compare = compare.replace('"kind"', '"pairs": 2, "kind"')
    assert daemon.wait(json.loads(shell(compare, **names))["id"])["result"]["comparisons"]
    assert json.loads(shell(changes, **names)) == {"changes": []}
    assert names["JOB"] in shell(history, **names)
    for path in re.findall(r"\]\((/.*?)\)", guide):
        assert daemon.get(path).status == 200
