"""Models that are named by an hf:// address, from a stand-in for the Hub."""

import json
import os
import subprocess
import sys

import numpy as np
import onnx
import pytest
from harness import EXAMPLE, QUICK_FLAGS, ROOT
from sample_models.model_builders import files_of
from stand_ins.hub_stand_in import HubStandIn

PACKAGE = {f"coreml/net work.mlpackage/{path}": contents for path, contents in files_of(EXAMPLE).items()}
FILES = {"README.md": b"Words", "model.safetensors": bytes(5000)} | PACKAGE
ADDRESS = "hf://lab/spotter"


@pytest.fixture
def hub():
    server = HubStandIn()
    yield server
    server.close()


@pytest.fixture
def variables(hub, tmp_path):
    own = {
        "HF_ENDPOINT": hub.url,
        "HF_HOME": str(tmp_path / "hf"),
        "ANEPROF_CACHE_DIR": str(tmp_path / "cache"),
    }
    return {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | own


@pytest.fixture
def run(module_daemon, variables):
    return lambda *arguments, status=0, **more: module_daemon.cli(
        *arguments, status=status, env=variables | more
    )


def downloads(hub):
    return [path for _, path, _, _ in hub.requests if "/resolve/" in path]


def onnx_with_external_data(folder):
    weight = onnx.numpy_helper.from_array(np.ones((1, 512), np.float32), "w")
    x, y = (onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, (1, 512)) for name in "xy")
    graph = onnx.helper.make_graph([onnx.helper.make_node("Add", ["x", "w"], ["y"])], "g", [x], [y], [weight])
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, folder / "add.onnx", save_as_external_data=True, location="numbers.bin")
    return {f"onnx/{name}": (folder / name).read_bytes() for name in ("add.onnx", "numbers.bin")}


def test_only_the_model_is_downloaded_once_and_its_commit_is_recorded(hub, run, module_daemon):
    first = hub.push(FILES)
    (job,) = json.loads(run("profile", ADDRESS, *QUICK_FLAGS, "--json").stdout)["jobs"]
    assert job["model"] == {"id": module_daemon.add_model(EXAMPLE)["id"], "name": "net work"}
    assert job["request"]["model"]["hub"] == f"{ADDRESS}@{first}/coreml/net work.mlpackage"
    assert len(downloads(hub)) == len(PACKAGE)

    hub.requests.clear()
    assert (
        f"The model is {ADDRESS}@{first}"
        in run("profile", job["request"]["model"]["hub"], *QUICK_FLAGS).stdout
    )
    assert hub.requests == []

    second = hub.push(FILES | {"coreml/net work.mlpackage/notes.txt": b"New"}, "refs/pr/3")
    flags = ["--engine", "onnxruntime", "--pairs", "2", "--gate", "outputs", "--iterations", "2", "--json"]
    (job,) = json.loads(run("compare", ADDRESS, f"{ADDRESS}@refs/pr/3/coreml/", *flags).stdout)["jobs"]
    assert (first in job["request"]["base"]["hub"], second in job["request"]["model"]["hub"]) == (True, True)


def test_the_token_goes_only_to_the_hub(hub, run, module_daemon):
    hub.push(FILES)
    hub.token = "hf_secret"
    assert "set HF_TOKEN" in run("inspect", ADDRESS, status=2).stderr
    done = run("profile", ADDRESS, *QUICK_FLAGS, "--json", HF_TOKEN="hf_secret\n")
    assert {token for is_storage, _, token, _ in hub.requests if is_storage} == {None}
    assert "hf_secret" not in done.stdout + done.stderr
    assert "downloads nothing" in module_daemon.post_job(ADDRESS).json(422)["detail"]


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_download_that_broke_off_goes_on(hub, run, module_daemon, takes_ranges):
    hub.push(FILES)
    hub.cut_at = 700
    assert "Run the command again" in run("inspect", ADDRESS, status=2).stderr
    hub.cut_at, hub.takes_ranges = None, takes_ranges
    assert module_daemon.add_model(EXAMPLE)["id"] in run("inspect", ADDRESS, "--json").stdout
    assert "bytes=700-" in [asked for is_storage, _, _, asked in hub.requests if is_storage]


def test_a_download_that_is_not_the_listed_file_is_thrown_away(hub, run):
    hub.push(FILES)
    hub.cut_at = 0
    run("inspect", ADDRESS, status=2)
    hub.cut_at = None
    hub.blobs = {digest: bytes(len(contents)) for digest, contents in hub.blobs.items()}
    assert "was thrown away" in run("inspect", ADDRESS, status=2).stderr
    hub.blobs = {}
    run("inspect", ADDRESS)


def test_the_files_that_an_onnx_model_names_come_too(hub, run, tmp_path):
    hub.push(FILES | onnx_with_external_data(tmp_path))
    run("profile", f"{ADDRESS}/onnx/add.onnx", *QUICK_FLAGS)
    assert [path.rpartition("/")[2] for path in downloads(hub)] == ["add.onnx", "numbers.bin"]


@pytest.mark.parametrize(
    ("address", "words"),
    [
        (ADDRESS, "holds 2 models: coreml/net work.mlpackage, onnx/add.onnx"),
        (f"{ADDRESS}/onnx/ad.onnx", "onnx/add.onnx"),
        (f"{ADDRESS}/model.safetensors", "weights but no graph"),
        (f"{ADDRESS}@nope", "Check the name and the revision"),
        (f"{ADDRESS}/../../outside", "must be like hf://OWNER/NAME"),
        ("hf://spotter", "must be like hf://OWNER/NAME"),
    ],
)
def test_a_mistake_downloads_nothing(hub, run, tmp_path, address, words):
    hub.push(FILES | onnx_with_external_data(tmp_path))
    assert words in run("check", address, status=2).stderr
    assert downloads(hub) == []


def test_a_listed_path_cannot_leave_the_cache(hub, run):
    hub.push({"../../../../../escaped.onnx": b"x"})
    assert "not one that the Hub gives" in run("inspect", ADDRESS, status=2).stderr


def test_a_suite_takes_an_address(hub, project):
    commit = hub.push(FILES)
    address = f"{ADDRESS}/coreml/net work.mlpackage"
    project.write_suite(f'[[benchmark]]\npath = "{address}"\nreference = "{address}"\n')
    project.commit()
    (job,) = project.batch(HF_ENDPOINT=hub.url)["jobs"]
    assert (job["state"], job["model"]["name"]) == ("succeeded", "net work")
    assert commit in job["request"]["model"]["hub"]


@pytest.mark.parametrize("path", ["coreml/net work.mlpackage", "onnx/add.onnx"])
def test_python_takes_an_address(hub, variables, module_daemon, tmp_path, path):
    commit = hub.push(FILES | onnx_with_external_data(tmp_path))
    # The Hub's library reads its settings once, when it is imported.
    program = (
        "import aneprof, sys; client = aneprof.Client(sys.argv[1]);"
        "profile = client.profile(sys.argv[2], engine='onnxruntime', launches=1, iterations=2);"
        "print(profile.raw['request']['model']['hub'])"
    )
    command = [sys.executable, "-c", program, module_daemon.url, f"{ADDRESS}/{path.partition('/')[0]}"]
    done = subprocess.run(
        command,
        env=variables | {"PYTHONPATH": str(ROOT / "clients/python/src")},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{ADDRESS}@{commit}/{path}\n", done.stderr
