"""What `./dev demo` and /llms.txt tell a newcomer to type."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from harness import EXAMPLE, PROGRAMS, ROOT, TIMEOUT_S
from stand_ins.mac_stand_in import MacStandIn


def shell(command, folder=ROOT, **variables):
    environment = os.environ | {"no_proxy": "*"} | variables
    return subprocess.check_output(
        ["bash", "-c", command], cwd=folder, env=environment, text=True, timeout=TIMEOUT_S
    )


@pytest.fixture
def demo(tmp_path):
    environment = os.environ | {
        "ANEPROF_TEST_BIN": str(PROGRAMS),
        "ANEPROF_LOCK_FILE": str(tmp_path / "lock"),
        "ANEPROF_DEMO_DIR": str(tmp_path / "our demo"),
    }

    def run(*arguments, status=0, **variables):
        """Gives its stdout, or its stderr if it is to fail."""
        command = [ROOT / "tools/demo.sh", *arguments]
        done = subprocess.run(
            command, env=environment | variables, capture_output=True, text=True, timeout=3 * TIMEOUT_S
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stderr if status else done.stdout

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


@pytest.mark.parametrize(("devices", "setting"), [(["ane", "gpu", "cpu"], "all"), (["cpu"], "cpu_only")])
def test_on_a_mac_with_no_console_the_demo_uses_a_setting_that_is_offered(
    demo, double, worker, tmp_path, devices, setting
):
    double.set(devices=devices)
    # The double knows one model at a time, and this variant has another input shape.
    double.expect(ROOT / "examples/variants/two-seconds.mlpackage")
    shutil.copy(double.environment["ANEPROF_COREML_SCENARIO"], worker.folder / "longer.json")
    double.expect(EXAMPLE)
    for launch in ("prime", "warm", "plan"):
        worker.before(launch, 'grep -q two-seconds "$2" && ANEPROF_COREML_SCENARIO=$folder/longer.json')
    variables = double.environment | MacStandIn(tmp_path / "mac").environment
    url = demo(ANEPROF_WORKER=str(worker.path), **variables).split()[-1]
    # A terminal sends this as it closes.
    os.kill(int((tmp_path / "our demo/pid").read_text()), signal.SIGHUP)
    (series,) = json.loads(shell(f"curl -s '{url}v1/history?project=demo'"))["series"]
    assert series["engine"] == "coreml_test_double"
    assert (series["compute_units"], len(series["points"])) == (setting, 15)


def test_a_failed_demo_prints_the_cause_and_keeps_its_evidence_until_it_is_stopped(demo, worker, tmp_path):
    # Only the variants' jobs, whose reports the demo does not show, have such a launch.
    worker.before("prime", "echo 'out of luck' >&2; exit 9")
    complaint = demo(status=1, ANEPROF_WORKER=str(worker.path))
    folder = tmp_path / "our demo"
    assert "out of luck" in complaint
    assert re.search("The demo failed with status 1 at: aneprof profile .* --commit original-1", complaint)
    assert f"stay in {folder} " in complaint
    assert "out of luck" in (folder / "output").read_text()
    assert {"data", "log"} <= {file.name for file in folder.iterdir()}
    assert "not running" in demo("stop")
    assert list(folder.iterdir()) == []


def test_a_daemon_that_does_not_start_is_quoted(demo, tmp_path):
    complaint = demo(status=1, ANEPROF_MAX_COOLDOWN_S="never")
    assert (tmp_path / "our demo/log").read_text().splitlines()[0] in complaint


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
    upload, check, fallback, again, submit, report, compare, changes, history = [
        line for block in re.findall(r"```sh\n(.*?)```", guide, re.DOTALL) for line in block.splitlines()
    ]
    names = {"URL": daemon.url}
    for name, package in {"FIXED": ROOT / "examples/variants/unrolled.mlpackage", "MODEL": EXAMPLE}.items():
        shutil.copytree(package, tmp_path / name / "encoder.mlpackage")
        names[name] = json.loads(shell(upload, tmp_path / name, **names))["models"][0]["id"]
    assert "may leave the ANE" in shell(check, **names)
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
