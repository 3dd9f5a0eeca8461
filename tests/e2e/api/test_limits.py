"""Each limit, just under and just over, on a daemon whose memory and processor time are capped."""

import io
import json
import resource
import shlex
import socket
import sys
import zipfile
from contextlib import ExitStack, closing

import psutil
import pytest
from harness import EXAMPLE, PROGRAMS, QUICK, digest_of
from sample_models.model_builders import files_of, padded_onnx

MIB = 1 << 20
# A sanitizer reserves terabytes for itself.
IS_SANITIZED = b"san_init" in (PROGRAMS / "aneprofd").read_bytes()


@pytest.fixture
def capped(start_daemon):
    def start(*flags):
        daemon = start_daemon(*flags)
        process = psutil.Process(daemon.process.pid)
        if hasattr(process, "rlimit") and not IS_SANITIZED:
            process.rlimit(psutil.RLIMIT_DATA, (512 * MIB, 512 * MIB))
            process.rlimit(psutil.RLIMIT_CPU, (20, 20))
        return daemon

    return start


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_the_size_of_a_json_body(capped, relu):
    daemon = capped()
    for route, request, size, status in [
        ("/v1/jobs", {"model": {"path": str(relu)}} | QUICK, MIB, 202),
        ("/v1/models", {"path": str(relu)}, 400 * 10_000, 201),
    ]:
        body = json.dumps(request).encode().ljust(size)
        assert daemon.post(route, body).status == status
        for over in (body + b" ", iter([body, b" "])):
            assert "--max-json-bytes" in daemon.post(route, over).problem(413, "too_large")


def test_the_nesting_of_a_json_body(capped):
    daemon = capped()
    under, over = (daemon.post("/v1/jobs", b"[" * depth + b"]" * depth) for depth in (64, 65))
    assert "object" in under.problem(400, "invalid_request")
    assert "--max-json-depth" in over.json(400)["detail"]


def test_the_size_of_an_import_and_the_results_in_it(capped):
    daemon = capped("--max-import-results", 3)
    result = {"launches": [{"predict_ms": [1]}]}
    body = json.dumps([result] * 3).encode().ljust(16 * MIB)
    assert len(daemon.import_results(body).json(201)["jobs"]) == 3
    assert "--max-import-bytes" in daemon.import_results(body + b" ").problem(413, "too_large")
    assert "--max-import-results" in daemon.import_results([result] * 4).problem(413, "too_large")


def ways_to_send(daemon, files):
    manifest = [{"path": path, "digest": daemon.put_blob(content)} for path, content in files.items()]
    return [
        daemon.post("/v1/models", {"path": str(EXAMPLE)}),
        daemon.upload(zipped({f"m.mlpackage/{path}": content for path, content in files.items()}), "m.zip"),
        daemon.post("/v1/models", {"name": "m.mlpackage", "files": manifest}),
    ]


@pytest.mark.parametrize("flag", ["--max-model-bytes", "--max-model-files"])
def test_the_size_of_a_model_and_the_files_in_it(capped, flag):
    files = files_of(EXAMPLE)
    limit = len(files) if flag.endswith("files") else sum(map(len, files.values()))
    assert [reply.status for reply in ways_to_send(capped(flag, limit), files)] == [201] * 3
    for reply in ways_to_send(capped(flag, limit - 1), files):
        assert flag in reply.problem(413, "too_large")


def test_the_size_of_an_upload(capped, relu):
    content = padded_onnx(relu, "large", 30 * MIB)
    daemon = capped("--max-model-bytes", len(content))
    for over in (content + b" ", iter([content, b" "])):
        assert "--max-model-bytes" in daemon.upload(over).problem(413, "too_large")
    assert daemon.stored_files() == []
    assert daemon.upload(content).status == 201


def test_a_model_over_a_limit_is_refused_before_it_is_copied(capped):
    daemon = capped("--max-model-bytes", 1000)
    daemon.post_job(EXAMPLE).problem(413, "too_large")
    assert daemon.stored_files() == []


@pytest.mark.parametrize("is_honest", [True, False], ids=["declared", "understated"])
def test_an_archive_that_unpacks_past_the_limit_is_stopped_early(capped, is_honest):
    size = 200 * MIB
    bomb = zipped({"a.onnx": bytes(size)})
    daemon = capped("--max-model-bytes", MIB)
    process = psutil.Process(daemon.process.pid)
    if hasattr(process, "rlimit"):
        # Writing on past the limit would kill the daemon.
        process.rlimit(psutil.RLIMIT_FSIZE, (2 * MIB, 2 * MIB))
    sent = bomb if is_honest else bomb.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))
    assert daemon.upload(sent, "a.zip").status in ([413] if is_honest else [413, 422])
    assert daemon.stored_files() == []


def test_queued_jobs(capped, relu):
    daemon = capped("--max-queued-jobs", 3)
    with daemon.queue_held():
        for key in "abc":
            daemon.submit(relu, supersede=key)
        reply = daemon.post_job(relu)
        assert "--max-queued-jobs" in reply.problem(429, "queue_full")
        assert int(reply.headers["Retry-After"]) > 0
        assert daemon.post_job(relu, supersede="a").status == 202


def test_the_time_of_a_job_and_of_a_launch(capped, relu):
    daemon = capped()
    for field, flag, limit in [
        ("timeout_s", "--max-job-s", 3600),
        ("launch_timeout_s", "--max-launch-s", 600),
    ]:
        assert daemon.profile(relu, **{field: limit})["state"] == "succeeded"
        assert flag in daemon.post_job(relu, **{field: limit + 0.001}).problem(400, "invalid_request")


def test_a_workers_memory(start_daemon, worker, relu):
    daemon = start_daemon("--worker", worker.path, "--max-worker-memory-bytes", 400 * MIB)

    def profile_holding(size, seconds):
        hold = f"import signal; held = b'x' * {size}; signal.alarm({seconds}); signal.pause()"
        worker.before("cold", f"exec {shlex.join([sys.executable, '-c', hold])}")
        return daemon.profile(relu)["error"]

    assert profile_holding(370 * MIB, 1)["code"] == "worker_crashed"
    error = profile_holding(401 * MIB, 100)
    assert (error["code"], "--max-worker-memory-bytes" in error["detail"]) == ("memory_limit", True)


def test_the_size_of_a_requests_head(capped):
    daemon = capped()
    for size, status in [(65_000, 200), (65_600, 431)]:
        assert daemon.get("/healthz", {"Cookie": "a" * size}).status == status


def test_open_connections(capped):
    daemon = capped("--max-connections", 3)
    with ExitStack() as held:
        served = 0
        while served < 3:
            # The harness's own first connection may not have been let go yet.
            connection = held.enter_context(closing(daemon.connect()))
            connection.request("GET", "/healthz")
            served += daemon.read_reply(connection.getresponse(), "GET", "/healthz").status == 200
        assert "--max-connections" in daemon.get("/healthz").problem(503, "too_many_connections")


def test_event_subscribers(capped, relu):
    daemon = capped("--max-subscribers", 2)
    with daemon.queue_held():
        job_id = daemon.submit(relu)
        streams = [daemon.events(job_id), daemon.events(job_id)]
        assert [next(stream)["type"] for stream in streams] == ["queued"] * 2
        assert "--max-subscribers" in daemon.get(f"/v1/jobs/{job_id}/events").problem(
            503, "too_many_subscribers"
        )
    assert [list(stream)[-1]["state"] for stream in streams] == ["succeeded"] * 2
    assert list(daemon.events(job_id))[-1]["state"] == "succeeded"


STALLS = [
    b"",
    b"GET /healthz HTT",
    b"POST /v1/jobs HTTP/1.1\r\nContent-Length: 100\r\n\r\n{",
    f"PUT /v1/blobs/{digest_of(b'')} HTTP/1.1\r\nContent-Length: 100\r\n\r\nhalf".encode(),
]


def test_with_1000_stalled_connections_the_daemon_still_works(capped, relu):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, most))
    daemon = capped("--client-timeout-s", 1000)
    with ExitStack() as held:
        for stall in STALLS * 250:
            held.enter_context(daemon.raw_socket()).sendall(stall)
        assert daemon.get("/healthz").json()["status"] == "ok"
        assert daemon.profile(relu)["state"] == "succeeded"


def test_idle_and_stalled_clients_are_dropped_but_one_that_waits_for_a_job_is_not(capped, relu):
    daemon = capped("--client-timeout-s", 1)
    with daemon.queue_held(), ExitStack() as held:
        target = f"/v1/jobs/{daemon.submit(relu)}"
        stalled = [held.enter_context(daemon.raw_socket()) for _ in STALLS]
        for connection, stall in zip(stalled, STALLS, strict=True):
            connection.sendall(stall)
        assert daemon.get(target, {"Prefer": "wait=2"}).json()["state"] == "queued"
        assert [connection.recv(1) for connection in stalled] == [b""] * len(STALLS)


def test_a_client_that_trickles_is_dropped(capped):
    daemon = capped("--client-timeout-s", 1)

    def trickle(connection):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nCookie: ")
        connection.settimeout(0.1)
        for _ in range(600):
            try:
                connection.send(b"a")
                return connection.recv(1)
            except TimeoutError:
                continue
            except ConnectionError:
                return b""
        return None

    with daemon.raw_socket() as connection:
        assert trickle(connection) == b""


def test_a_client_that_does_not_read_is_dropped(capped):
    daemon = capped("--client-timeout-s", 1)
    blob = daemon.put_blob(bytes(40 * MIB))
    with daemon.raw_socket() as deaf:
        deaf.sendall(f"GET /v1/blobs/{blob} HTTP/1.1\r\n\r\n".encode())
        deaf.recv(1, socket.MSG_PEEK)
        # Three idle clients are dropped one after the other, which takes three of its timeouts.
        for _ in range(3):
            with daemon.raw_socket() as idle:
                idle.recv(1)
        assert len(deaf.makefile("rb").read()) < 40 * MIB


def test_a_refusal_reaches_a_client_that_is_still_sending(capped):
    daemon = capped()
    reader = daemon.user("reader", "read")
    large = bytes(30 * MIB)
    daemon.holding(None).upload(large).problem(401, "unauthorized")
    reader.upload(large).problem(403, "forbidden")
    daemon.post("/v1/jobs", large).problem(413, "too_large")
    daemon.post("/nowhere", large).problem(404, "not_found")
