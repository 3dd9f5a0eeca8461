"""Without tokens, only the daemon's own account is an admin."""

import json
import os
import signal
import socket
import subprocess

import pytest
from fleet import eventually
from harness import EXAMPLE, TIMEOUT_S
from skips import NOT_ROOT

as_nobody = {"user": "nobody", "extra_groups": [], "cwd": "/"}
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason=NOT_ROOT)


def curl(daemon, path, *arguments, **account):
    command = ["curl", "-s", "--noproxy", "*", f"localhost:{daemon.port}{path}", *arguments]
    return json.loads(
        subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT_S, **account).stdout
    )


def readme_call(daemon, *more, **account):
    body = json.dumps({"model": {"path": str(EXAMPLE)}})
    return curl(daemon, "/v1/jobs", "-H", "Prefer: wait=120", "-d", body, *more, **account)


def test_the_owner_needs_no_token(daemon):
    assert readme_call(daemon)["state"] == "succeeded"


@needs_root
def test_another_account_is_told_how_to_get_a_token(daemon, relu):
    job = daemon.profile(relu)
    assert curl(daemon, f"/v1/jobs/{job['id']}")["id"] == job["id"]
    for path in (f"/v1/jobs/{job['id']}", f"/v1/blobs/{job['model']['id']}", "/metrics"):
        assert curl(daemon, path, **as_nobody)["status"] == 401
    assert (
        curl(daemon, "/v1/tokens", "-d", '{"name": "me"}', "-H", "Authorization: Bearer anp_x", **as_nobody)[
            "status"
        ]
        == 401
    )
    refusal = readme_call(daemon, **as_nobody)
    assert (refusal["status"], len(daemon.jobs())) == (401, 1)
    assert "aneprof token create" in refusal["detail"]
    assert curl(daemon, "/healthz", **as_nobody)["status"] == "ok"

    header = f"Authorization: Bearer {daemon.user('guest').token}"
    assert len(curl(daemon, "/v1/jobs", "-H", header, **as_nobody)["jobs"]) == 1


def test_a_client_on_an_ipv6_socket_is_the_owner_too(daemon):
    with socket.socket(socket.AF_INET6) as client:
        client.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        client.connect(("::ffff:127.0.0.1", daemon.port))
        client.sendall(b"GET /v1/jobs HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert daemon.reply_on(client, target="/v1/jobs").status == 200


def test_a_client_that_has_closed_its_socket_cannot_be_identified(daemon):
    """Linux reports such a socket as root's, whoever had it."""
    daemon.process.send_signal(signal.SIGSTOP)
    with daemon.raw_socket() as client:
        client.sendall(b"POST /v1/queue/pause HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n")
    daemon.process.send_signal(signal.SIGCONT)
    eventually(lambda: "/v1/queue/pause" in daemon.log.read_text())
    assert "/v1/queue/pause 401" in daemon.log.read_text()
    assert daemon.get("/v1/queue").json()["state"] == "open"


@pytest.mark.parametrize("header", ["X-Forwarded-For: 10.0.0.7", "Forwarded: for=10.0.0.7", "Via: 1.1 proxy"])
def test_a_proxy_under_the_daemon_s_account_makes_nobody_an_admin(daemon, header):
    assert "came through a proxy" in curl(daemon, "/v1/jobs", "-H", header)["detail"]
    token = daemon.user("ci").token
    assert curl(daemon, "/v1/jobs", "-H", header, "-H", f"Authorization: Bearer {token}")["jobs"] == []
