"""A fleet's model files: in PostgreSQL or in a bucket, and in each machine's cache."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import numpy as np
import pytest
from fleet import eventually
from harness import EXAMPLE, QUICK_FLAGS, digest_of, only_measurement, refusal
from lab_servers import S3Server
from sample_models.model_builders import npy_bytes, padded_onnx, save_products, saved_outputs

NUMBERS = count()


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3") / "server")
    yield server
    server.stop()


@pytest.fixture
def prefix():
    return f"lab-{next(NUMBERS)}-"


@pytest.fixture
def bucket(s3, prefix):
    return [
        "--s3-url",
        f"{s3.url}/{prefix}",
        "--s3-access-key",
        s3.access_key,
        "--s3-secret-key",
        s3.secret_key,
    ]


@pytest.fixture(params=["postgresql", "s3"])
def place(request):
    return request.getfixturevalue("bucket") if request.param == "s3" else []


def cached(daemon):
    return {f"sha256:{file.name}" for file in (daemon.data / "file-cache").iterdir()}


def test_files_outlive_the_daemon_that_received_them(fleet, place, relu):
    front = fleet.add("front", "--no-worker", *place)
    contents = [b"", os.urandom(4 << 20), os.urandom((8 << 20) + 1)]
    digests = [front.put_blob(content) for content in contents]
    package, model = (front.add_model(path)["id"] for path in (EXAMPLE, relu))
    inputs = {"x": {"blob": front.put_blob(npy_bytes(np.array([[1, -2, 3, -4]], np.float32)))}}
    front.kill()

    mac = fleet.add("mac", *place)
    assert mac.request("HEAD", f"/v1/blobs/{digests[2]}").headers["Content-Length"] == str(len(contents[2]))
    assert cached(mac) == set()
    assert [mac.get(f"/v1/blobs/{digest}").body for digest in digests] == contents
    assert mac.profile(None, model={"id": package})["state"] == "succeeded"
    job = mac.profile(None, model={"id": model}, inputs=inputs, save_outputs=True)
    mac.kill()
    assert saved_outputs(fleet.add("later", *place), job)["y"].tolist() == [[1, 0, 3, 0]]
    assert (fleet.query("SELECT COUNT(*) FROM chunks") == ["0"]) == bool(place)


def test_one_file_from_several_daemons_at_once_is_stored_once(fleet):
    daemons = [fleet.add(name, "--no-worker") for name in "abc"]
    content = os.urandom(9 << 20)
    with ThreadPoolExecutor() as threads:
        assert set(threads.map(lambda daemon: daemon.put_blob(content), daemons)) == {digest_of(content)}
    assert fleet.query("SELECT COUNT(*) FROM files UNION ALL SELECT COUNT(*) FROM chunks") == ["1", "3"]


def test_the_cache_keeps_to_its_size_and_runs_a_model_that_is_larger(fleet, relu):
    front, mac = fleet.add("front", "--no-worker"), fleet.add("mac", "--max-cache-bytes", 2_500_000)
    sizes = [1_000_000, 1_000_000, 1_000_000, 3_000_000]
    first, second, third, large = (
        front.upload(padded_onnx(relu, label, size)).json(201)["models"][0]["id"]
        for label, size in enumerate(sizes)
    )
    for model in (first, second, first, third):
        front.profile(None, model={"id": model})
    assert cached(mac) == {first, third}
    assert front.profile(None, model={"id": large})["state"] == "succeeded"
    assert cached(mac) == set()


@pytest.mark.parametrize("harm", ["changed", "deleted"])
def test_a_cached_file_that_was_harmed_is_fetched_again(fleet, relu, harm):
    mac = fleet.add("mac")
    model = {"id": mac.add_model(relu)["id"]}
    (file,) = (mac.data / "file-cache").iterdir()
    file.unlink()
    if harm == "changed":
        file.write_bytes(bytes(relu.stat().st_size))
        mac.restart()
    assert mac.profile(None, model=model)["state"] == "succeeded"
    assert file.read_bytes() == relu.read_bytes()


def test_a_stored_file_that_is_damaged_is_never_measured(fleet, relu):
    front = fleet.add("front", "--no-worker")
    model = front.add_model(relu)["id"]
    fleet.query("UPDATE chunks SET bytes = bytes || 'x'")
    mac = fleet.add("mac")
    assert "was damaged" in mac.profile(None, model={"id": model})["error"]["detail"]
    front.cli("profile", relu, *QUICK_FLAGS)


def test_a_verified_upload_replaces_damaged_chunks(fleet, relu):
    front = fleet.add("front", "--no-worker")
    model = front.add_model(relu)["id"]
    fleet.query("UPDATE chunks SET bytes = bytes || 'x'")
    front.put_blob(relu.read_bytes())
    assert fleet.add("mac").profile(None, model={"id": model})["state"] == "succeeded"


def test_nothing_is_downloaded_during_a_timed_loop(fleet, tmp_path):
    front, mac = fleet.add("front", "--no-worker"), fleet.add("mac")
    digest = front.put_blob(os.urandom(5 << 20))
    # Longer than an upload would wait.
    model = {"path": str(save_products(tmp_path / "slow.onnx", 100))}
    request = {"model": model, "engine": "onnxruntime", "launches": 1, "budget_s": 3, "cold": False}
    job_id = mac.post("/v1/jobs", request | {"samples": True}).json(202)["id"]
    front.wait_for_stage(job_id, "predict")
    assert mac.get(f"/v1/blobs/{digest}").status == 200
    arrival = (mac.data / "file-cache" / digest.removeprefix("sha256:")).stat().st_mtime
    stages = [event["progress"] for event in mac.events(job_id) if "progress" in event]
    began = next(
        stage["since"] for stage in stages if (stage["launch"], stage["stage"]) == ("warm", "predict")
    )
    (launch,) = only_measurement(mac.wait(job_id))["launches"]
    loop_s = sum(launch["predict_ms"]) / 1000
    assert arrival - datetime.fromisoformat(began).timestamp() > 0.9 * loop_s


def test_clean_up_empties_the_bucket_of_what_is_unused_or_broke_off(fleet, s3, bucket, prefix, relu):
    mac = fleet.add("mac", *bucket, "--keep-unused-s", 0, "--keep-models-days", 0, "--clean-up-interval-s", 0)
    mac.upload(padded_onnx(relu, 0, 5 << 20)).json(201)
    broken = mac.put_blob(b"half of it")
    fleet.query(f"UPDATE files SET is_whole = 0, asked_at = 1 WHERE digest = '{broken}'")
    assert len(s3.keys_under(prefix)) == 3
    assert mac.post("/v1/clean-up").json()["models"] == 1
    assert s3.keys_under(prefix) == fleet.query("SELECT id FROM files") == []


def test_a_deleted_model_leaves_each_macs_cache_at_its_clean_up(fleet, relu):
    front, mac = fleet.add("front", "--no-worker"), fleet.add("mac")
    model_id = front.profile(relu)["model"]["id"]
    assert len(cached(mac)) == 1
    front.cli("delete", model_id)
    mac.post("/v1/clean-up").json()
    assert not cached(mac)


def test_a_bucket_can_be_added_later_and_is_then_needed(fleet, s3, bucket, relu, tmp_path):
    first = fleet.add("first")
    earlier = first.put_blob(b"in the database")
    with_bucket = fleet.add("second", *bucket)
    assert with_bucket.get(f"/v1/blobs/{earlier}").body == b"in the database"
    with_bucket.put_blob(b"in the bucket")
    assert "has no --s3-url" in refusal(tmp_path, database=fleet.url)
    assert [with_bucket.profile(relu)["machine"] for _ in range(3)] == ["second"] * 3
    eventually(lambda: first.states()["first"] == "troubled")

    keys = {"database": fleet.url, "s3_access_key": s3.access_key, "s3_secret_key": s3.secret_key}
    assert "not in this bucket" in refusal(tmp_path, s3_url=s3.url + "/elsewhere", **keys)
    said = refusal(tmp_path, s3_url=s3.url, **keys | {"s3_secret_key": "s3cret"})
    assert "SignatureDoesNotMatch" in said
    assert "s3cret" not in said


def test_while_the_bucket_is_away_uploads_are_refused_and_jobs_wait(fleet, s3, bucket, relu):
    front, mac = fleet.add("front", "--no-worker", *bucket), fleet.add("mac", *bucket)
    with mac.queue_held():
        job_id = front.submit(relu)
        s3.stop()
    try:
        assert "bucket is unavailable" in front.post("/v1/blobs", b"new").problem(503, "store_unavailable")
        mac.wait_for_log(f"Job {job_id} waits for")
    finally:
        s3.start()
    assert front.wait(job_id)["state"] == "succeeded"


class MoodyBucket(BaseHTTPRequestHandler):
    """Answers each request as S3 does, unless the server has a refusal for its method."""

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer = self.server.refusals.get(self.command, (200, None))
        if (self.command, status) == ("PUT", 200):
            self.server.objects[self.path] = body
        content = (
            f"<Error><Code>{answer}</Code></Error>".encode()
            if answer
            else self.server.objects.get(self.path, b"")
        )
        self.send_response(status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass


def test_a_stalled_upload_is_an_outage_and_a_denied_read_names_the_permission(fleet):
    with ThreadingHTTPServer(("127.0.0.1", 0), MoodyBucket) as server:
        server.refusals, server.objects = {}, {}
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        flags = [
            "--s3-url",
            f"http://127.0.0.1:{server.server_port}/b",
            "--s3-access-key",
            "a",
            "--s3-secret-key",
            "s",
        ]
        one, other = (fleet.add(name, *flags) for name in ("one", "other"))
        digest = one.put_blob(b"kept")
        server.refusals = {"PUT": (400, "RequestTimeout"), "GET": (403, "AccessDenied")}
        one.post("/v1/blobs", b"stalled").problem(503, "store_unavailable")
        assert "s3:ListBucket" in other.get(f"/v1/blobs/{digest}").problem(500, "internal")
        server.shutdown()
