import os
import subprocess
from contextlib import ExitStack

import pytest
from harness import EXAMPLE, digest_of, only_measurement
from stand_ins.coreml_double import ON_CPU, warnings_of

MAY_WAIT = ["--max-cooldown-s", 3600]


def test_a_busy_machine_is_waited_for_and_recorded(start_daemon, relu):
    daemon = start_daemon(*MAY_WAIT)
    with ExitStack() as load:
        for _ in range(os.cpu_count()):
            load.callback(load.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"])).kill)
        measurement = only_measurement(daemon.profile(relu, cooldown_s=0.5))
    cooldown = measurement["cooldown"]
    assert (measurement["status"], cooldown["settled"]) == ("ok", False)
    assert cooldown["waited_s"] >= 0.5
    assert cooldown["cpu_busy_percent"] > 25
    assert "other work took" in warnings_of(measurement)["unsettled"]
    assert "cooldown" not in only_measurement(daemon.profile(relu, cooldown_s=0))


def test_a_hot_mac_is_waited_for_once_in_a_job(start_mac, double):
    double.set(thermal_state=1)
    job = double.profile(start_mac(*MAY_WAIT), EXAMPLE, cooldown_s=2, compute_units=["cpu_only", "all"])
    first, second = job["result"]["measurements"]
    assert first["cooldown"]["waited_s"] >= 2 > second["cooldown"]["waited_s"]
    assert "thermal state was fair" in warnings_of(second)["unsettled"]


def test_a_job_can_be_canceled_while_it_waits(start_mac, double):
    double.set(thermal_state=2)
    daemon = start_mac(*MAY_WAIT)
    job_id = daemon.submit(EXAMPLE, engine="coreml", cooldown_s=3600, **ON_CPU)
    daemon.wait_for_stage(job_id, "cooldown")
    assert daemon.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "canceled"


def test_a_long_wait_is_explained_in_a_log(start_mac, double):
    double.set(thermal_state=1)
    done = start_mac(*MAY_WAIT).cli(
        "profile", EXAMPLE, "-u", "cpu_only", "--launches", 1, "-n", 2, "--cooldown-s", 7
    )
    assert done.stderr.count("The machine is busy or hot") == 1


def test_a_quiet_machine_brings_no_warning(start_daemon, worker, relu):
    worker.before("settle", """echo '{"result": {"cooldown": {"settled": true}}}' >&3; exit""")
    daemon = start_daemon("--worker", worker.path, *MAY_WAIT)
    assert warnings_of(only_measurement(daemon.profile(relu, cooldown_s=60))) == {}


def send_large_file(daemon):
    assert daemon.put_blob(bytes(3_000_000)) == digest_of(bytes(3_000_000))


@pytest.mark.parametrize(
    ("work", "disturbs"),
    [
        (send_large_file, True),
        (lambda daemon: daemon.add_model(EXAMPLE), True),
        (lambda daemon: daemon.post("/v1/clean-up").json(), True),
        (lambda daemon: daemon.import_results([{"predict_ms": 1}] * 200).json(201), True),
        (lambda daemon: daemon.import_results([{"predict_ms": 1}]).json(201), False),
        (lambda daemon: daemon.put_blob(b"small") and daemon.jobs(), False),
    ],
    ids=["hashing", "inspection", "clean-up", "import", "small import", "small requests"],
)
def test_work_that_cannot_wait_out_a_timed_loop_marks_its_launch(faulty_daemon, worker, relu, work, disturbs):
    os.mkfifo(worker.folder / "end")
    worker.before(
        "warm",
        """echo '{"stage": "predict"}' >&3; read -r _ <"$folder/end"
        echo '{"result": {"record": {"first_predict_ms": 1, "predict_ms": [1]}}}' >&3; exit""",
    )
    job_id = faulty_daemon.submit(relu)
    faulty_daemon.wait_for_stage(job_id, "predict")
    work(faulty_daemon)
    (worker.folder / "end").write_text("\n")
    measurement = only_measurement(faulty_daemon.wait(job_id))
    assert any(launch.get("disturbed") for launch in measurement["launches"]) == disturbs
    assert ("disturbed" in warnings_of(measurement)) == disturbs
