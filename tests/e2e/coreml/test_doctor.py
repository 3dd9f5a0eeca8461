import re

import pytest
from harness import QUICK, ROOT, WAIT, common_postgres
from stand_ins.coreml_double import fault

MODEL = ROOT / "examples/ane-check.mlpackage"


@pytest.fixture
def healthy(double):
    double.expect(MODEL)
    return double


def examine(daemon, **options):
    """The job that `aneprof doctor` sends, made quicker."""
    request = QUICK | {"kind": "doctor", "engine": "coreml", "model": {"path": str(MODEL)}} | options
    diagnosis = daemon.post("/v1/jobs", request, WAIT).json()["result"]["diagnosis"]
    assert all(
        bool(check["advice"]) == (check["status"] in ("warning", "failed")) for check in diagnosis["checks"]
    )
    return diagnosis


def checks_of(diagnosis):
    return {check["name"]: check for check in diagnosis["checks"]}


def test_a_healthy_mac_passes_and_answers_what_it_can(start_mac, healthy):
    healthy.set(milliseconds={"cold": 500, "cpu_only": 100})
    diagnosis = examine(start_mac(), compute_units=["cpu_only", "cpu_and_neural_engine"])
    checks = checks_of(diagnosis)
    assert {
        checks[name]["status"]
        for name in ("devices", "model_runs", "neural_engine", "cold_against_warm", "private_api", "power")
    } == {"ok"}
    assert "test double" in checks["core_ml"]["finding"]
    assert checks["devices"]["finding"] == "Core ML lists: cpu, gpu, ane."
    answers = [question["answer"] for question in diagnosis["questions"]]
    assert "at another new path" in answers[0]
    assert (answers[2], answers[5]) == ("Yes, with 16 rows, of which 0 match no op of the plan.", "No.")


def test_the_command_runs_its_built_in_model_and_leaves_no_history(daemon):
    diagnosis = daemon.cli_json("diagnosis", "doctor")
    assert checks_of(diagnosis)["model_runs"]["status"] == "ok"
    (job,) = daemon.get("/v1/jobs?kind=doctor").json()["jobs"]
    assert job["model"]["id"] == daemon.add_model(MODEL)["id"]
    assert re.search(r"ok +model runs +On ", daemon.cli("jobs", job["id"]).stdout)
    assert daemon.get("/v1/history").json()["series"] == []


def test_a_mac_without_a_neural_engine_fails_with_advice(start_mac, healthy):
    healthy.set(devices=["cpu"])
    report = start_mac().cli("doctor", status=1).stdout
    assert re.search(r"failed +devices +Core ML lists: cpu.\n +.*Neural Engine", report)


@pytest.mark.parametrize(
    ("scenario", "check", "status"),
    [
        ({"faults": [fault("load", "stderr", "ANECCompile() FAILED")]}, "neural_engine", "failed"),
        ({"faults": [fault("load", "abort")]}, "model_runs", "failed"),
        ({"milliseconds": {"warm": 300}}, "cold_against_warm", "warning"),
        ({"missing": ["programLibrary"]}, "private_api", "warning"),
        ({"power_source": "Battery Power"}, "power", "warning"),
    ],
)
def test_each_trouble_is_found(start_mac, healthy, scenario, check, status):
    healthy.set(**scenario)
    assert checks_of(examine(start_mac(), compute_units=["cpu_and_neural_engine"]))[check]["status"] == status


def test_the_json_names_no_person_no_host_and_no_folder_of_theirs(start_mac, healthy):
    mac = start_mac("--machine", "janes-mini")
    complaint = f"Cannot open {healthy.cache}/x.e5 or file:///Users/jane/a.mlmodelc in {mac.data}"
    healthy.set(faults=[fault("load", "stderr", complaint), fault("load", "error", complaint)])
    output = mac.cli("doctor", "--json", status=1).stdout
    assert "Cannot open" in output
    assert [word for word in ("jane", "doe", "pytest") if word in output.replace("does", "")] == []


@pytest.mark.parametrize(
    ("ane_ms", "status", "words"),
    [(0, "ok", "so they used it"), (100, "failed", "Nothing shows that they used it")],
)
def test_a_plan_for_the_neural_engine_is_no_proof_that_it_was_used(
    start_daemon, healthy, ane_ms, status, words
):
    healthy.set(milliseconds={"cpu_only": 100, "cpu_and_neural_engine": ane_ms})
    daemon = start_daemon(environment=healthy.environment | {"ANEPROF_SERVICE": "launch_agent"})
    check = checks_of(examine(daemon, compute_units=["cpu_only", "cpu_and_neural_engine"]))["neural_engine"]
    assert check["status"] == status
    assert re.search(f"Inside the service, .*{words}", check["finding"])


@pytest.mark.parametrize(("service", "status"), [("launch_agent", "warning"), ("launch_daemon", "ok")])
def test_a_launch_agent_in_a_fleet_is_warned_of_local_network_privacy(start_daemon, service, status):
    daemon = start_daemon(
        "--database", common_postgres().new_database(), environment={"ANEPROF_SERVICE": service}
    )
    assert checks_of(examine(daemon, engine="onnxruntime"))["local_network"]["status"] == status
