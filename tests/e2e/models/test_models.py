import hashlib
import random
import shutil

import psutil
import pytest
from harness import EXAMPLE, QUICK, WAIT, digest_of
from sample_models.model_builders import files_of, save_onnx


def manifest_of(daemon, package):
    files = [
        {"path": path, "digest": daemon.put_blob(content)} for path, content in files_of(package).items()
    ]
    return {"name": package.name, "files": files}


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "copy.mlpackage")


def test_a_package_is_described(daemon):
    model = daemon.add_model(EXAMPLE)
    assert daemon.get(f"/v1/models/{model['id']}").json() == model
    assert (model["name"], model["format"], model["type"]) == ("keyword-spotter", "mlpackage", "ml_program")
    assert model["size_bytes"] == sum(map(len, files_of(EXAMPLE).values())) < 10**6
    assert model["metadata"]["author"] == "aneprof"
    assert [(one["name"], one["dtype"], one["shape"]) for one in model["inputs"]] == [
        ("mel", "float32", [1, 40, 100])
    ]
    assert (model["op_counts"]["conv"], model["op_counts"]["lstm"]) == (3, 1)
    assert "const" not in model["op_counts"]


def test_an_id_follows_the_documented_recipe_by_every_route(daemon, relu):
    lines = [f"{path}\0{digest_of(content)}\n" for path, content in sorted(files_of(EXAMPLE).items())]
    (by_manifest,) = daemon.post("/v1/models", manifest_of(daemon, EXAMPLE)).json(201)["models"]
    assert by_manifest == daemon.add_model(EXAMPLE)
    assert by_manifest["id"] == digest_of("".join(lines).encode())

    (uploaded,) = daemon.post("/v1/models?filename=relu.onnx", relu.read_bytes()).json(201)["models"]
    manifest = {"name": "exports", "files": [{"path": "relu.onnx", "digest": uploaded["id"]}]}
    assert [uploaded] == [daemon.add_model(relu)] == daemon.post("/v1/models", manifest).json(201)["models"]
    assert uploaded["id"] == digest_of(relu.read_bytes())


def test_finder_litter_a_slash_and_a_new_name_leave_the_id_alone(daemon, package):
    (package / ".DS_Store").write_bytes(b"view")
    (package / "Data/._weight.bin").write_bytes(b"fork")
    model = daemon.add_model(f"{package}/")
    assert (model["id"], model["name"]) == (daemon.add_model(EXAMPLE)["id"], "copy")


def test_a_folder_gives_all_its_models_but_a_job_takes_one(daemon, package, relu):
    models = daemon.post("/v1/models", {"path": str(package.parent)}).json(201)["models"]
    assert [model["name"] for model in models] == ["copy", "relu"]
    assert "holds 2 models" in daemon.post_job(relu.parent).problem(422, "invalid_path")


def test_a_job_runs_on_the_model_as_it_was_at_submission(daemon, relu):
    with daemon.queue_held():
        job_id = daemon.submit(relu)
        save_onnx(relu, "Tanh")
    assert daemon.wait(job_id)["result"]["model"]["op_counts"] == {"Relu": 1}


def test_a_job_keeps_its_own_name_for_a_stored_model(daemon, relu):
    request = {"model": {"id": daemon.add_model(relu)["id"], "name": "mine"}} | QUICK
    job = daemon.post("/v1/jobs", request, WAIT).json()
    assert job["model"]["name"] == job["result"]["model"]["name"] == "mine"


def test_a_blob_travels_once_and_comes_back_whole(daemon):
    content = bytes(range(256)) * 1000
    target = f"/v1/blobs/{digest_of(content)}"
    assert daemon.request("HEAD", target).status == 404
    assert daemon.request("PUT", target, content).json(201)["size_bytes"] == len(content)
    assert daemon.request("HEAD", target).headers["Content-Length"] == str(len(content))
    assert daemon.request("PUT", target, content).status == 200
    assert daemon.get(target).body == content


def test_a_blob_with_the_wrong_digest_is_not_stored(daemon):
    detail = daemon.request("PUT", f"/v1/blobs/{digest_of(b'one')}", b"two").problem(400, "digest_mismatch")
    assert digest_of(b"two") in detail
    assert daemon.stored_files() == []


@pytest.mark.parametrize("size", [0, 1000, 4 << 20, (9 << 20) + 1])
def test_a_blob_is_stored_unhashed_and_found_by_its_size_and_start(daemon, size):
    content = random.Random(0).randbytes(size)
    like = f"/v1/blobs?start_digest={digest_of(content[:65536])}&size_bytes="
    daemon.get(f"{like}{size}").problem(404, "not_found")
    stored = daemon.post("/v1/blobs", content).json(201)
    assert stored == {"digest": digest_of(content), "size_bytes": size} == daemon.get(f"{like}{size}").json()
    daemon.get(f"{like}{size + 1}").problem(404, "not_found")
    daemon.get(f"/v1/blobs?size_bytes={size}&start_digest={digest_of(b'other')}").problem(404, "not_found")
    assert "start_digest" in daemon.get(f"/v1/blobs?size_bytes={size}").problem(400, "invalid_request")


def test_the_cli_sends_a_large_file_once_even_if_only_its_end_is_new(daemon, package):
    def uploads_so_far(content):
        (package / "Data/large.bin").write_bytes(content)
        daemon.cli("inspect", package)
        assert daemon.request("HEAD", f"/v1/blobs/{digest_of(content)}").status == 200
        log = daemon.log.read_text()
        return log.count(" POST /v1/blobs "), log.count(" PUT /v1/blobs/")

    small_files, zeros = len(files_of(package)), bytes(32 << 20)
    assert uploads_so_far(zeros + b"1") == (1, small_files)
    assert uploads_so_far(zeros + b"1") == (1, small_files)
    assert uploads_so_far(zeros + b"2") == (1, small_files + 1)
    assert uploads_so_far(b"1" + zeros) == (2, small_files + 1)


def test_an_upload_streams_to_disk(start_daemon, monkeypatch):
    # The address sanitizer would otherwise hold on to freed memory.
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=0")
    daemon = start_daemon()
    chunk, count = bytes(1 << 20), 128
    digest = hashlib.sha256(chunk * count).hexdigest()
    process = psutil.Process(daemon.process.pid)
    memory = []

    def chunks():
        for _ in range(count):
            memory.append(process.memory_info().rss)
            yield chunk

    assert (
        daemon.request("PUT", f"/v1/blobs/sha256:{digest}", chunks()).json(201)["size_bytes"] == count << 20
    )
    assert max(memory) - memory[0] < (count << 20) / 4


@pytest.mark.parametrize(
    "path", ["../outside", "/etc/outside", "Data//x", "Manifest.json", "Manifest.json/inner"]
)
def test_a_manifest_path_must_be_a_file_of_its_own_inside_the_model(daemon, path):
    manifest = manifest_of(daemon, EXAMPLE)
    manifest["files"].append({"path": path, "digest": daemon.put_blob(b"x")})
    assert path in daemon.post("/v1/models", manifest).problem(422, "invalid_path")


def test_a_manifest_names_the_blob_that_was_not_sent(daemon):
    manifest = manifest_of(daemon, EXAMPLE)
    manifest["files"].append({"path": "extra", "digest": digest_of(b"unsent")})
    assert f"PUT /v1/blobs/{digest_of(b'unsent')}" in daemon.post("/v1/models", manifest).problem(
        422, "missing_blob"
    )
