import json
import socket
from contextlib import closing

import pytest
from harness import WAIT, digest_of


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example:7468"},
        {"Host": "127.0.0.1.evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(module_daemon, relu, headers):
    (value,) = headers.values()
    assert value in module_daemon.post_job(relu, headers).problem(403, "forbidden")
    assert module_daemon.get("/v1/jobs").json()["jobs"] == []


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:7468"])
def test_the_daemons_own_names_and_pages_are_served(module_daemon, host):
    assert module_daemon.get("/healthz", {"Host": host, "Origin": f"http://{host}"}).json()["status"] == "ok"


def test_a_wrong_route_or_method_says_what_there_is(module_daemon):
    assert "/v1/openapi.json" in module_daemon.get("/v2/jobs").problem(404, "not_found")
    reply = module_daemon.request("DELETE", "/v1/jobs")
    reply.problem(405, "method_not_allowed")
    assert reply.headers["Allow"] == "POST, GET"


def test_one_connection_carries_refusals_waits_and_heads_in_turn(daemon, relu):
    request = json.dumps({"model": {"path": str(relu)}, "launches": 1, "iterations": 1})
    with closing(daemon.connect()) as connection:
        connection.connect()
        first_socket = connection.sock
        for method, target, body, status in [
            ("POST", "/v1/jobs", "{", 400),
            ("GET", "/v1/jobs/nope", None, 404),
            ("POST", "/v1/jobs", request, 200),
            ("HEAD", "/v1/machine", None, 200),
            ("GET", "/nowhere", None, 404),
            ("GET", "/healthz", None, 200),
        ]:
            connection.request(method, target, body, WAIT)
            assert daemon.read_reply(connection.getresponse(), method, target).status == status
        assert connection.sock is first_socket


def test_json_from_a_windows_editor_is_the_same_request(daemon, relu):
    body = json.dumps({"model": {"path": str(relu)}}, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    assert daemon.post("/v1/jobs", body, {"Content-Type": "text/plain"}).json(202)["model"]["name"] == "relu"


def test_a_client_that_asks_first_is_told_to_go_on(module_daemon):
    target = f"/v1/blobs/{digest_of(b'hello')}"
    with module_daemon.raw_socket() as connection:
        connection.sendall(
            f"PUT {target} HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 5\r\n\r\n".encode()
        )
        assert connection.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        connection.sendall(b"hello")
        assert module_daemon.reply_on(connection, "PUT", target).status == 201


def test_a_body_over_the_limit_is_refused_before_it_is_sent(module_daemon):
    with module_daemon.raw_socket() as connection:
        connection.sendall(b"POST /v1/models?filename=a.onnx HTTP/1.1\r\nContent-Length: 40000000000\r\n\r\n")
        assert "--max-model-bytes" in module_daemon.reply_on(connection).problem(413, "too_large")


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(module_daemon):
    for body in (b" " * 3_000_000, iter([b" " * 100_000] * 30)):
        assert "--max-json-bytes" in module_daemon.post("/v1/jobs", body).problem(413, "too_large")


@pytest.mark.parametrize(
    ("request_bytes", "status", "code"),
    [
        (b"\x16\x03\x01 a TLS greeting\r\n\r\n", 400, "bad_request"),
        (b"GET /v1/jobs?branch=100% HTTP/1.1\r\n\r\n", 400, "bad_request"),
        (b"POST /v1/jobs HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", 400, "bad_request"),
        (b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 70_000 + b"\r\n\r\n", 431, "headers_too_large"),
    ],
    ids=["tls", "percent", "chunk", "headers"],
)
def test_malformed_http_gets_a_problem(module_daemon, request_bytes, status, code):
    with module_daemon.raw_socket() as connection:
        connection.sendall(request_bytes)
        assert module_daemon.reply_on(connection).problem(status, code)


def test_an_abandoned_upload_leaves_nothing(daemon):
    with daemon.raw_socket() as connection:
        connection.sendall(
            f"PUT /v1/blobs/{digest_of(b'half')} HTTP/1.1\r\nContent-Length: 8\r\n\r\nhalf".encode()
        )
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(100) == b""
    assert [*daemon.stored_files(), *(daemon.data / "scratch").iterdir()] == []


def test_many_waiting_clients_hold_no_threads_and_are_let_go_when_they_leave(daemon, relu):
    with daemon.queue_held():
        job_id = daemon.submit(relu)
        waiters = [daemon.raw_socket() for _ in range(100)]
        for waiter in waiters:
            waiter.sendall(f"GET /v1/jobs/{job_id} HTTP/1.1\r\nPrefer: wait=1000\r\n\r\n".encode())
        assert daemon.job(job_id)["state"] == "queued"
        with waiters.pop() as leaver:
            leaver.shutdown(socket.SHUT_WR)
            assert leaver.recv(100) == b""
    for waiter in waiters:
        with waiter:
            assert daemon.reply_on(waiter, "GET", f"/v1/jobs/{job_id}").json()["state"] == "succeeded"
