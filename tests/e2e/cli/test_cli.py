import json
import os
import pty
import re
import shutil
import signal
import socket
import subprocess

import numpy as np
import psutil
import pytest
from harness import EXAMPLE, PROGRAMS, QUICK_FLAGS, TIMEOUT_S, only_measurement
from sample_models.model_builders import save_onnx


def read_until(terminal, text):
    seen = b""
    while text.encode() not in seen:
        seen += os.read(terminal, 4096)
    return seen.decode()


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    yield ours, theirs
    os.close(ours)
    os.close(theirs)


@pytest.fixture
def unused_address():
    with socket.socket() as placeholder:
        placeholder.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{placeholder.getsockname()[1]}"


def test_profile_prints_the_machine_the_model_and_an_aligned_table(daemon):
    done = daemon.cli("profile", EXAMPLE, "--ops", *QUICK_FLAGS)
    assert done.stderr == ""
    assert re.match(
        r"Machine .*\n\nkeyword-spotter .*\n  Author +aneprof\n  Precision +float16\n", done.stdout
    )
    heading, row = re.search(r"(  Compute units .*)\n(.*)\n", done.stdout).groups()
    assert re.fullmatch(r"  cpu_only +100.0% +0.0% +-( +[\d.]+ ms){3} +[\d.]+ MB", row)
    assert len(heading) == len(row)
    op_times = [float(time) for time in re.findall(r"^ +([\d.]+) ms .* cpu ", done.stdout, re.MULTILINE)]
    assert len(op_times) > 3
    assert op_times == sorted(op_times, reverse=True)


def test_flags_reach_the_request(daemon, tmp_path):
    save_onnx(tmp_path / "open.onnx", shape=["batch", 4])
    flags = "--shape x=2x4 --input x=-1..1 --seed 5 --threads 1 --no-cold --compute-units cpu_only,all"
    flags += " --project p --benchmark b --branch main --commit c1 --commit-time 2026-01-02"
    (job,) = daemon.cli_json("job-list", "profile", *flags.split(), tmp_path / "open.onnx", *QUICK_FLAGS)[
        "jobs"
    ]
    expected = {
        "shapes": {"x": [2, 4]},
        "inputs": {"x": {"range": [-1, 1]}},
        "seed": 5,
        "engine_options": {"threads": 1},
        "cold": False,
        "compute_units": ["cpu_only", "all"],
        "context": {
            "project": "p",
            "benchmark": "b",
            "branch": "main",
            "commit": "c1",
            "commit_time": "2026-01-02T00:00:00.000000Z",
        },
    }
    assert {name: job["request"][name] for name in expected} == expected
    assert job == daemon.job(job["id"])


def test_one_bad_model_in_a_folder_does_not_lose_the_others(daemon, tmp_path):
    folder = tmp_path / "models"
    save_onnx(folder / "z.onnx")
    shutil.copytree(EXAMPLE, folder / "my model.mlpackage")
    (folder / "broken.onnx").write_text("oops")
    (folder / "dangling.onnx").symlink_to("gone")
    done = daemon.cli("profile", "models/", "--save-outputs", "out", *QUICK_FLAGS, status=2, cwd=tmp_path)
    assert "broken.onnx" in done.stderr
    assert "dangling.onnx" in done.stderr
    assert (done.stdout.count("Machine "), done.stdout.count("succeeded")) == (1, 2)
    assert np.load(tmp_path / "out/my model/probabilities.npy").sum() == pytest.approx(1)
    assert np.load(tmp_path / "out/z/y.npy").shape == (1, 4)


def test_several_paths_are_taken_together(daemon, relu):
    models = daemon.cli_json("model-list", "inspect", relu, EXAMPLE)["models"]
    assert models == [daemon.add_model(relu), daemon.add_model(EXAMPLE)]


def test_names_from_a_model_stay_text_in_files_and_on_the_terminal(daemon, tmp_path):
    model = save_onnx(tmp_path / "odd\x1b[2J.onnx", output="../up\n\x1b[2J")
    done = daemon.cli("profile", model, "--ops", "--save-outputs", tmp_path / "out", *QUICK_FLAGS)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["_.._up__[2J.npy"]
    for text in (
        done.stdout,
        *(daemon.cli(*command).stdout for command in (["jobs"], ["history"], ["inspect", model])),
    ):
        assert "\x1b" not in text
        assert r"odd\x1b[2J" in text


def test_a_failed_job_exits_with_1_and_shows_the_workers_stderr(faulty_daemon, worker, relu):
    worker.before("cold", "echo 'assertion failed' >&2; kill -ABRT $$")
    report = faulty_daemon.cli("profile", relu, status=1).stdout
    assert "killed by SIGABRT" in report
    assert "stderr: assertion failed" in report


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["profile", "gone.mlpackage"], "does not exist"),
        (["profile", EXAMPLE, "--launches", "0"], "at least 1"),
        (["profile", EXAMPLE, "--launches", "many"], "--launches"),
        (["profile", EXAMPLE, "--compute-units", "cpu"], 'Did you mean "cpu_only"?'),
        (["profile", EXAMPLE, "--input", "mel=gone.npy"], "not a file"),
        (["profile", EXAMPLE, "--shape", "mel=1,40"], "the model takes [1, 40, 100]"),
        (["profile", EXAMPLE, "--shape", "1,40"], "NAME="),
        (["cancel", "nope"], "no job"),
        (["history", "--metric", "speed"], "predict_ms"),
        ([], "profile"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(module_daemon, arguments, cause):
    done = module_daemon.cli(*arguments, status=2)
    assert cause in done.stderr
    assert done.stdout == ""


def test_no_daemon_at_the_given_url_exits_with_4(unused_address):
    environment = os.environ | {"ANEPROF_URL": f"http://{unused_address}"}
    done = subprocess.run([PROGRAMS / "aneprof", "jobs"], env=environment, capture_output=True, text=True)
    assert done.returncode == 4
    assert unused_address in done.stderr


def test_commands_with_no_url_start_one_local_daemon_between_them(tmp_path, unused_address):
    environment = {name: value for name, value in os.environ.items() if name != "ANEPROF_URL"} | {
        "ANEPROF_LISTEN": unused_address,
        "ANEPROF_DATA_DIR": str(tmp_path / "data"),
        "ANEPROF_LOCK_FILE": str(tmp_path / "lock"),
    }
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    commands = [subprocess.Popen([PROGRAMS / "aneprof", "jobs"], env=environment, **pipes) for _ in range(3)]
    outputs, notices = zip(*(command.communicate(timeout=TIMEOUT_S) for command in commands), strict=True)
    started = [psutil.Process(int(pid)) for pid in re.findall(r"`kill (\d+)`", "".join(notices))]
    for process in started:
        process.terminate()
    assert (outputs, len(started)) == (("No jobs.\n",) * 3, 1)


def test_a_terminal_shows_the_upload_the_queue_and_the_stage_and_ctrl_c_cancels(
    faulty_daemon, worker, tmp_path, terminal
):
    ours, theirs = terminal
    save_onnx(tmp_path / "models/a.onnx")
    save_onnx(tmp_path / "models/b.onnx")
    worker.hang_while_loading()
    command = faulty_daemon.cli_command("profile", tmp_path / "models", "--json")
    with faulty_daemon.queue_held():
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs)
        assert "Uploading a.onnx: 100%" in read_until(ours, "Place 1 in the queue")
    read_until(ours, "cpu_only, cold launch: load")
    process.send_signal(signal.SIGINT)
    jobs = json.loads(process.communicate(timeout=TIMEOUT_S)[0])["jobs"]
    assert (process.returncode, [job["state"] for job in jobs]) == (130, ["canceled", "canceled"])
    worker.assert_group_ends()


def test_a_daemon_that_goes_away_leaves_the_way_back_to_the_job(daemon, relu, terminal):
    ours, theirs = terminal
    with daemon.queue_held():
        command = daemon.cli_command("profile", relu, *QUICK_FLAGS)
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=theirs)
        read_until(ours, "Place 1 in the queue")
        (job,) = daemon.get("/v1/jobs").json()["jobs"]
        daemon.stop()
        assert process.wait(TIMEOUT_S) == 4
        read_until(ours, f"aneprof jobs {job['id']}")
    daemon.start()
    assert daemon.wait(job["id"])["state"] == "succeeded"


def test_jobs_cancel_history_and_inspect_give_what_the_api_gives(daemon, relu):
    done = daemon.profile(relu, context={"branch": "a&b c"})
    with daemon.queue_held():
        (queued,) = daemon.cli_json("job-list", "profile", relu, "--no-wait")["jobs"]
        assert re.search(f"{queued['id']} .* queued +relu +place 1", daemon.cli("jobs").stdout)
        assert daemon.cli_json("job-list", "cancel", queued["id"])["jobs"][0]["state"] == "canceled"
    assert daemon.cli_json("job-list", "jobs", "--branch", "a&b c")["jobs"] == [done]
    assert "operations" in only_measurement(
        daemon.cli_json("job-list", "jobs", done["id"], "--ops")["jobs"][0]
    )
    assert daemon.cli_json("history", "history") == daemon.get("/v1/history").json()
    assert daemon.cli_json("model-list", "inspect", EXAMPLE)["models"] == [daemon.add_model(EXAMPLE)]


def test_a_message_names_an_option_as_the_command_takes_it(daemon, tmp_path):
    model = save_onnx(tmp_path / "open.onnx", shape=["batch", 4])
    assert "give its shape with --shape." in daemon.cli("profile", model, *QUICK_FLAGS).stdout
    (job,) = daemon.jobs()
    assert "give its shape with `shapes`." in daemon.cli("jobs", job["id"]).stdout
    assert "give its shape with `shapes` (--shape)." in daemon.cli("jobs", job["id"], "--json").stdout
