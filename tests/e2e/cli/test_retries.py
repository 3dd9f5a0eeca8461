"""The command line across a daemon's restart."""

import json
import os
import socket
import subprocess

import pytest
from harness import PROGRAMS, QUICK_FLAGS, TIMEOUT_S


def start_profile(url, model):
    return subprocess.Popen(
        [PROGRAMS / "aneprof", "profile", model, *QUICK_FLAGS, "--json", "--url", url],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"ANEPROF_RETRY_S": str(TIMEOUT_S)},
    )


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_command_goes_on_waiting_after_a_restart(faulty_daemon, worker, relu, end):
    faulty_daemon.keep_port()
    os.mkfifo(worker.folder / "started")
    worker.before("cold", 'echo >"$folder/started"; read -r _; exit')
    with start_profile(faulty_daemon.url, relu) as command:
        (worker.folder / "started").read_text()
        worker.behave()
        getattr(faulty_daemon, end)()
        assert "Trying again" in command.stderr.readline()
        faulty_daemon.start()
        (job,) = json.loads(command.communicate(timeout=TIMEOUT_S)[0])["jobs"]
    assert (command.returncode, job["state"], job["attempt"]) == (0, "succeeded", 2)
    assert len(faulty_daemon.jobs()) == 1


def relay(client, daemon, lose_answer_to):
    """Passes one request on, and returns whether its answer was held back."""
    with client, client.makefile("rb") as stream, daemon.raw_socket() as upstream:
        head = b"".join(iter(stream.readline, b"\r\n"))
        length = head.lower().partition(b"content-length: ")[2].partition(b"\r")[0]
        upstream.sendall(head + b"Connection: close\r\n\r\n" + stream.read(int(length or 0)))
        answer = upstream.makefile("rb").read()
        if head.startswith(lose_answer_to):
            return True
        client.sendall(answer)
        return False


def test_a_submission_whose_answer_is_lost_is_sent_again_and_makes_one_job(daemon, relu):
    daemon.add_model(relu)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy.settimeout(TIMEOUT_S)
        with start_profile(f"http://127.0.0.1:{proxy.getsockname()[1]}", relu) as command:
            while not relay(proxy.accept()[0], daemon, b"POST /v1/jobs"):
                pass
            while not relay(proxy.accept()[0], daemon, b"GET /v1/jobs/"):
                pass
            command.kill()
    assert daemon.log.read_text().count("POST /v1/jobs 20") == 2
    assert len(daemon.jobs()) == 1
