"""Which machine runs a job. The chips' names are feigned, and the times are ONNX Runtime's here."""

import json
import re
import shutil

import aneprof
import pytest
from fleet import eventually
from harness import EXAMPLE, QUICK_FLAGS, WAIT, refusal
from project import Project
from python_tools import with_coremltools
from sample_models.model_builders import save_onnx


@pytest.fixture
def macs(fleet):
    return fleet.add("old", chip="Apple M1"), fleet.add(
        "new", "--labels", "quiet,fanless", chip="Apple M4 Pro"
    )


def test_machines_are_listed_until_they_are_forgotten(macs):
    old, new = macs
    listed = old.cli_json("machine-list", "machines")["machines"]
    assert [(one["name"], one["chip"], one["labels"]) for one in listed] == [
        ("new", "Apple M4 Pro", ["quiet", "fanless"]),
        ("old", "Apple M1", []),
    ]
    assert re.search(r"new +Apple M4 Pro .*onnxruntime +quiet, fanless +idle", old.cli("machines").stdout)
    assert "is online" in old.delete("/v1/machines/new").problem(409, "conflict")
    new.stop()
    assert "stopped since" in old.cli("machines").stdout
    assert 'aneprof_machines{state="stopped"} 1' in old.get("/metrics").body.decode()
    assert "M4" not in old.cli("machines", "--forget", "new").stdout
    old.delete("/v1/machines/new").problem(404, "not_found")


def test_a_fix_goes_to_the_machine_that_has_since_got_the_tool(fleet, tmp_path):
    front = fleet.add("front")
    fleet.add("back", "--tools-dir", tmp_path / "tools", lease_s=6)
    request = {"kind": "fix", "model": {"path": str(EXAMPLE)}, "only": ["linear_as_conv"]}
    assert "aneprof tools install coremltools" in front.post("/v1/jobs", request).problem(422, "tool_missing")
    (tmp_path / "tools").symlink_to(with_coremltools()["ANEPROF_TOOLS_DIR"])
    eventually(lambda: front.get("/v1/machines").json()["machines"][0]["tools"][0]["state"] == "installed")
    job = front.post("/v1/jobs", request, WAIT).json(200)
    assert (job["machine"], job["state"]) == ("back", "succeeded")


def test_a_machine_that_a_queued_job_needs_is_not_forgotten(macs, relu):
    old, new = macs
    new.stop()
    job_id = old.submit(relu, on={"chip": "m4"})
    assert job_id in old.delete("/v1/machines/new").problem(409, "conflict")
    old.post(f"/v1/jobs/{job_id}/cancel")
    old.cli("machines", "--forget", "new")


def test_a_copy_of_a_folder_takes_its_name_only_once_the_first_has_stopped(fleet, start_daemon, tmp_path):
    mac = fleet.add("mac")
    shutil.copytree(mac.data, tmp_path / "daemon-0/data")
    assert "is online" in refusal(tmp_path / "daemon-0", database=fleet.url, machine="mac")
    mac.stop()
    assert (
        start_daemon("--database", fleet.url, "--machine", "mac").get("/v1/machine").json()["name"] == "mac"
    )


def test_a_machine_that_is_short_of_disk_says_so_before_any_job_comes(fleet):
    full = fleet.add("full", "--min-free-bytes", "900TB")
    eventually(lambda: full.states() == {"full": "troubled"})
    assert "less than --min-free-bytes" in full.cli("machines").stdout


def test_a_daemon_that_stands_alone_is_a_fleet_of_one(start_daemon, relu):
    daemon = start_daemon("--machine", "mini", "--labels", "quiet")
    assert [one["name"] for one in daemon.get("/v1/machines").json()["machines"]] == ["mini"]
    assert daemon.profile(relu, on={"labels": ["quiet"]})["machine"] == "mini"
    daemon.post_job(relu, on={"machine": "studio"}).problem(422, "no_machine")
    assert "succeeded" in daemon.cli("profile", relu, *QUICK_FLAGS, "--on", "each-chip").stdout


def test_a_job_goes_where_it_asks_to(macs, relu):
    old, new = macs
    version = old.get("/v1/machine").json()["os_version"]
    for where in (["chip=M4"], ["label=quiet", "label=fanless,quiet"], ["machine=new", f"os={version}"]):
        flags = [word for one in where for word in ("--on", one)]
        assert (
            json.loads(old.cli("profile", relu, *QUICK_FLAGS, *flags, "--json").stdout)["jobs"][0]["machine"]
            == "new"
        )
    profile = aneprof.Client(new.url).profile(
        relu, engine="onnxruntime", launches=1, iterations=2, on={"chip": "m1"}
    )
    assert new.job(profile.job_id)["machine"] == "old"


def test_a_job_that_nothing_can_run_says_so(macs, relu):
    old, new = macs
    said = old.cli("profile", relu, "--on", "chip=m1", "--on", "label=quiet", status=2).stderr
    assert 'No machine has the chip "m1" and the label "quiet"' in said
    assert "--on takes" in old.cli("profile", relu, "--on", "m4", status=2).stderr

    new.stop()
    job = old.job(old.submit(relu, on={"chip": "m4"}))
    assert 'the chip "m4"' in job["waiting_for"]
    assert job["estimated_start"] is None
    assert job["waiting_for"] in old.cli("jobs", job["id"]).stdout.replace('\\"', '"')
    assert old.profile(relu)["state"] == "succeeded"
    new.start()
    assert old.wait(job["id"])["machine"] == "new"


def test_a_job_goes_to_a_machine_with_its_engine(fleet, double):
    linux = fleet.add("linux")
    fleet.add("mac", environment=double.environment)
    model = {"id": linux.add_model(EXAMPLE)["id"]}
    for request in ({"engine": "coreml"}, {}, {"kind": "fallback"}):
        body = {"model": model, "launches": 1, "iterations": 2, "warmup_s": 0} | request
        assert linux.post("/v1/jobs", body, WAIT).json()["machine"] == "mac"
    assert json.loads(linux.cli("fallback", EXAMPLE, "--json").stdout)["test_double"]


def test_each_chip_runs_a_profile_and_they_are_shown_side_by_side(macs, fleet, relu, tmp_path):
    fleet.add("twin", chip="Apple M1")
    flags = [
        "--on",
        "each-chip",
        "--report",
        f"markdown={tmp_path}/report.md",
        "--save-outputs",
        tmp_path / "out",
    ]
    text = macs[0].cli("profile", relu, *QUICK_FLAGS, *flags).stdout
    table = text[text.index("Side by side") :]
    assert re.search(r"Metric +Apple M1 \(onnxruntime\) +Apple M4 Pro \(onnxruntime\)", table)
    assert re.search(r"relu +cpu_only +predict_ms +[\d.]+ ms +[\d.]+ ms\n", table)
    assert (
        "| `Apple M1 (onnxruntime)` | `Apple M4 Pro (onnxruntime)` |" in (tmp_path / "report.md").read_text()
    )
    assert len(macs[0].jobs()) == len(list(tmp_path.glob("out/*/y.npy"))) == 2


def test_a_suite_is_recorded_and_compared_on_each_chip(macs, tmp_path):
    project = Project(tmp_path / "project", macs[0])
    save_onnx(project.folder / "m.onnx")
    project.write_suite('[[benchmark]]\npath = "m.onnx"\ngates = ["size_bytes"]\n')
    project.commit()
    assert "Side by side" in project.suite("--on", "each-chip").stdout
    assert {series["machine"] for series in macs[0].history()} == {"old", "new"}

    project.git("switch", "--create", "change")
    save_onnx(project.folder / "m.onnx", op="Tanh")
    project.commit()
    batch = project.batch("--on", "each-chip")
    assert [(entry["chip"], entry["action"]) for entry in batch["entries"]] == [
        ("Apple M1", "compared"),
        ("Apple M4 Pro", "compared"),
    ]
    # Each measured the base again for itself.
    assert [(job["machine"], len(job["result"]["base_measurements"])) for job in batch["jobs"]] == [
        ("old", 1),
        ("new", 1),
    ]
    assert "m on Apple M4 Pro" in macs[0].cli("batch", batch["id"]).stdout


def test_a_series_waits_for_its_machine_while_other_work_goes_on(macs, relu):
    old, new = macs
    series = {"context": {"benchmark": "encoder"}}
    home, other = (old, new) if old.profile(relu, **series)["machine"] == "old" else (new, old)
    wait_until_held = home.hold_next_job()
    ids = [other.submit(relu, **series) for _ in range(3)]
    wait_until_held()
    assert other.profile(relu)["state"] == "succeeded"
    assert [other.job(job_id)["state"] for job_id in ids] == ["running", "queued", "queued"]
    home.restart()
    assert {other.wait(job_id)["state"] for job_id in ids} == {"succeeded"}
    assert [len(one["points"]) for one in other.history(benchmark="encoder")] == [4]


def test_the_doctor_examines_the_machine_that_was_asked(macs):
    old, _ = macs
    for flags, chip in [([], "Apple M1"), (["--on", "machine=new"], "Apple M4 Pro")]:
        assert old.cli_json("diagnosis", "doctor", *flags)["machine"]["chip"] == chip
