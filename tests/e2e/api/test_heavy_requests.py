"""Heavy requests neither hold up the others nor add up in memory."""

import json
import os
import re
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from harness import EXAMPLE, PROGRAMS, QUICK, TIMEOUT_S, WAIT, digest_of, only_measurement
from sample_models.mil_text import write
from skips import NOT_LINUX

pytestmark = pytest.mark.costly


def csv_of(series, points):
    rows = (f"b{one},c{commit},{1 + commit % 7}\n" for commit in range(points) for one in range(series))
    return "benchmark,commit,predict_ms\n" + "".join(rows)


def fetch(daemon, method, target, body=None):
    """Without the check against the schemas, which takes long for a large answer."""
    with closing(daemon.connect()) as connection:
        connection.request(method, target, body, daemon.credentials())
        response = connection.getresponse()
        return response.status, response.read()


def long_chain(path, ops):
    steps = [f"tensor<fp32, [1, 8]> v{step + 1} = cumsum(x = v{step})" for step in range(ops)]
    return write(path, "tensor<fp32, [1, 8]> v0", steps, outputs=f"v{ops}")


def growth_mb(daemon, work):
    """Nothing under a sanitizer, which keeps freed memory."""
    status = Path(f"/proc/{daemon.process.pid}/status")
    if not status.exists():
        pytest.skip(NOT_LINUX)

    def peak_mb():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1000

    before = peak_mb()
    work()
    return 0 if PROGRAMS.parent.name in ("sanitized", "threads") else peak_mb() - before


def test_an_import_holds_one_job_at_a_time(daemon):
    def import_many():
        status, body = fetch(daemon, "POST", "/v1/results", csv_of(100, 80))
        answer = json.loads(body)
        assert (status, len(answer["jobs"]), answer["new_results"]) == (201, 8000, 8000)
        assert answer["jobs"][-1] == daemon.job(answer["jobs"][-1]["id"])

    assert growth_mb(daemon, import_many) < 70


@pytest.mark.parametrize(
    "body",
    ["benchmark,predict_ms\n" + "a,nonsense\n" * 50_001, "[" + '{"nonsense": 1},' * 50_000 + "{}]"],
    ids=["csv", "json"],
)
def test_too_many_results_are_refused_before_any_is_read(daemon, body):
    assert "--max-import-results" in daemon.import_results(body).problem(413, "too_large")


def test_large_reports_are_made_one_at_a_time(daemon, tmp_path):
    model = daemon.add_model(long_chain(tmp_path / "long.mil", 20_000))["id"]
    target = f"/v1/models/{model}/fallback?ops=true"
    first = fetch(daemon, "GET", target)
    assert len(json.loads(first[1])["operations"]) == 20_000

    def read_together():
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(lambda _: fetch(daemon, "GET", target), range(4))) == {first}

    assert growth_mb(daemon, read_together) < 30


def test_a_submission_with_a_large_result_makes_one_job(daemon, tmp_path):
    request = {
        "kind": "fallback",
        "chip": "m4",
        "ops": True,
        "model": {"path": str(long_chain(tmp_path / "long.mil", 12_000))},
    }
    status, body = fetch(daemon, "POST", "/v1/jobs", json.dumps(request))
    assert (status, len(json.loads(body)["result"]["fallback"]["operations"])) == (200, 12_000)
    assert len(daemon.jobs()) == 1


def test_a_page_of_history_ends_early_when_it_is_full_of_points(daemon):
    daemon.import_results(csv_of(27, 1)).json(201)
    daemon.change_database(
        """WITH RECURSIVE later (step) AS (SELECT 1 UNION ALL SELECT step + 1 FROM later WHERE step < 9999)
        INSERT INTO points (series, time, place, job_id, model_id, value, os_build, suspect, imported)
        SELECT series, time + step, place, job_id, model_id, value, os_build, 0, 1 FROM points, later"""
    )
    first = json.loads(fetch(daemon, "GET", "/v1/history?max_points=10000")[1])
    rest = json.loads(
        fetch(daemon, "GET", f"/v1/history?max_points=1&page_token={first['next_page_token']}")[1]
    )
    assert (len(first["series"]), rest["next_page_token"]) == (25, "")
    assert [series["benchmark"] for series in first["series"] + rest["series"]] == [
        f"b{one}" for one in range(27)
    ]


def send_without_waiting(stack, daemon, method, target):
    connection = stack.enter_context(closing(daemon.connect()))
    connection.request(method, target, headers=daemon.credentials())
    return connection


@pytest.mark.usefixtures("sqlite")
def test_reads_go_on_while_writes_wait_for_the_database(start_daemon):
    daemon = start_daemon()
    with ExitStack() as stack:
        database = stack.enter_context(closing(sqlite3.connect(daemon.data / "aneprof.db", autocommit=True)))
        database.execute("BEGIN IMMEDIATE")
        writes = [send_without_waiting(stack, daemon, "POST", "/v1/queue/resume") for _ in range(8)]
        assert [daemon.get(route).status for route in ("/healthz", "/v1/queue", "/v1/history")] == [200] * 3
        database.execute("COMMIT")
        assert [write.getresponse().status for write in writes] == [200] * 8


def test_a_job_that_waits_for_an_inspection_can_be_canceled(start_mac, double, worker, relu, tmp_path):
    daemon = start_mac("--worker", worker.path)
    with daemon.queue_held():
        job_id = daemon.submit(EXAMPLE, kind="fallback", engine="coreml")
    daemon.wait(job_id)
    for name in ("begun", "end"):
        os.mkfifo(worker.folder / name)
    with daemon.queue_held():
        job_id = daemon.submit(EXAMPLE, kind="fallback", engine="coreml")
        worker.before("inspect", 'echo >"$folder/begun"; read -r _ <"$folder/end"')
        pool = ThreadPoolExecutor(2)
        uploads = []
        for label in (b"one", b"two"):
            uploads.append(pool.submit(daemon.upload, label))
            (worker.folder / "begun").read_text()
        worker.before("details", "trap 'echo >\"$folder/begun\"' EXIT; exit 1")
    (worker.folder / "begun").read_text()
    try:
        assert daemon.post(f"/v1/jobs/{job_id}/cancel").json()["state"] == "canceled"
    finally:
        (worker.folder / "end").write_text("\n\n")
        pool.shutdown()


@pytest.mark.usefixtures("sqlite")
def test_a_loop_that_began_while_the_daemon_waited_for_an_import_is_marked(start_daemon, worker, relu):
    daemon = start_daemon("--worker", worker.path)
    os.mkfifo(worker.folder / "go")
    worker.before(
        "warm",
        """echo '{"stage": "load"}' >&3; read -r _ <"$folder/go"; echo '{"stage": "first_predict"}' >&3
        echo '{"stage": "predict"}' >&3
        echo '{"result": {"record": {"first_predict_ms": 1, "predict_ms": [1]}}}' >&3; exit""",
    )
    job_id = daemon.submit(relu)
    for event in daemon.events(job_id):
        if event.get("progress", {}).items() >= {"launch": "warm", "stage": "load"}.items():
            break
    with closing(sqlite3.connect(daemon.data / "aneprof.db", autocommit=True)) as database:
        # This stands for the transaction of an earlier import, behind which the stage cannot be stored.
        database.execute("BEGIN IMMEDIATE")
        (worker.folder / "go").write_text("\n")
        # Only work that lasts counts. Each import is refused at its last row, and so needs no writer.
        end = time.monotonic() + 1
        while time.monotonic() < end:
            assert daemon.import_results(csv_of(100, 5) + "b,c,nonsense\n").status == 400
        database.execute("COMMIT")
    assert only_measurement(daemon.wait(job_id))["launches"][-1]["disturbed"]


def test_the_cli_sends_as_many_files_as_the_limit_and_asks_before_it_sends_more(start_daemon, tmp_path):
    daemon = start_daemon("--max-model-files", 150, "--max-json-bytes", 10_000)
    package = tmp_path / "many.mlpackage"
    subprocess.run(["cp", "-R", EXAMPLE, package], check=True)
    for number in range(148):
        (package / f"Data/{number}.txt").write_text(str(number))
    assert "--max-model-files" in daemon.cli("inspect", package, status=2).stderr
    assert daemon.stored_files() == []
    (package / "Data/0.txt").unlink()
    daemon.cli("inspect", package)


def test_a_manifest_of_the_most_files_fits_in_a_request(daemon):
    weights = daemon.put_blob(b"weights")
    files = [
        {"path": f"Data/com.apple.CoreML/weights/{number}.bin", "digest": weights} for number in range(10_000)
    ]
    files.append(files.pop() | {"digest": "sha256:" + "1" * 64, "path": "Manifest.json"})
    daemon.post("/v1/models", {"name": "many.mlpackage", "files": files}).problem(422, "missing_blob")


def test_the_cli_waits_for_room_in_the_queue(start_daemon, relu):
    daemon = start_daemon("--max-queued-jobs", 1)
    command = daemon.cli_command("profile", relu, "--no-wait")
    with daemon.queue_held():
        daemon.submit(relu)
        client = subprocess.Popen(
            command,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"ANEPROF_RETRY_S": "100"},
        )
        assert client.stderr.readline().startswith("The queue is full. Trying again")
    client.communicate(timeout=TIMEOUT_S)
    assert (client.returncode, len(daemon.jobs())) == (0, 2)


def test_a_key_goes_by_the_request_as_sent_and_not_by_its_defaults(daemon, relu):
    request = {"model": {"path": str(relu)}} | QUICK
    first = daemon.post("/v1/jobs", request, WAIT | {"Idempotency-Key": "k"}).json()["id"]
    again = json.dumps(dict(reversed(request.items())), indent=2)
    assert daemon.post("/v1/jobs", again, {"Idempotency-Key": "k"}).json()["id"] == first
    sent = digest_of(json.dumps(request, sort_keys=True, separators=(",", ":")).encode())
    daemon.change_database(f"UPDATE jobs SET idempotency_key = NULL WHERE request_digest != '{sent}'")
    assert daemon.post("/v1/jobs", request, {"Idempotency-Key": "k"}).json()["id"] == first


def test_more_slow_requests_than_places_wait_their_turn(faulty_daemon, worker):
    os.mkfifo(worker.folder / "end")
    worker.before("inspect", 'read -r _ <"$folder/end"')
    with ExitStack() as stack:
        uploads = [stack.enter_context(closing(faulty_daemon.connect())) for _ in range(80)]
        for upload in uploads:
            upload.request("POST", "/v1/models?filename=new.onnx", b"new", faulty_daemon.credentials())
        assert faulty_daemon.get("/v1/queue").status == 200
        with (worker.folder / "end").open("r+b", buffering=0) as lines:
            lines.write(b"\n" * len(uploads))
            assert {upload.getresponse().status for upload in uploads} == {422}


def test_dense_json_is_parsed_one_body_at_a_time_or_refused(daemon):
    def post_together():
        body = '{"x": [' + "{}," * 340_000 + "{}]}"
        with ThreadPoolExecutor(16) as pool:
            assert set(pool.map(lambda _: daemon.post("/v1/jobs", body).status, range(16))) == {400}
        assert "values" in daemon.import_results('{"x": [' + "{}," * 5_000_000 + "{}]}").problem(
            413, "too_large"
        )

    assert growth_mb(daemon, post_together) < 120


def test_changes_are_sought_in_every_one_of_many_series(daemon):
    step = "".join(f"last,c{commit},{1 + commit // 20}\n" for commit in range(40))
    assert fetch(daemon, "POST", "/v1/results", csv_of(2100, 1) + step)[0] == 201
    assert [change["series"]["benchmark"] for change in daemon.get("/v1/changes").json()["changes"]] == [
        "last"
    ]
