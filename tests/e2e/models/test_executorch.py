"""The Core ML models inside ExecuTorch programs, and the kinds of model that are only named."""

import json

import aneprof
import numpy as np
import pytest
from harness import EXAMPLE, QUICK_FLAGS
from sample_models.executorch_files import CORE_ML, payload_of, program_of
from sample_models.model_builders import files_of, run_on

FILES = files_of(EXAMPLE)
PAYLOAD = payload_of(FILES)


def written(folder, contents, name="net.pte"):
    (folder / name).write_bytes(contents)
    return folder / name


def test_a_public_program_gives_the_package_inside_it(module_daemon, shared, tmp_path):
    path = shared / "cases/other/tiny.pte"
    contents = path.read_bytes()
    # The index is found here without the FlatBuffer, by the start of the package's first file.
    index, _ = json.JSONDecoder().raw_decode(
        contents[: contents.rindex(b'"sedon"{') + 8][::-1].decode("latin-1")
    )
    files = {node["name"]: node["dataRegion"] for node in index["nodes"] if node["kind"] == 0}
    manifest_at = contents.rindex(b"{", 0, contents.index(b'"fileFormatVersion"'))
    start = manifest_at - files["Manifest.json"]["offset"]
    package = tmp_path / "tiny.mlpackage"
    for file in (
        "Manifest.json",
        "Data/com.apple.CoreML/model.mlmodel",
        "Data/com.apple.CoreML/weights/weight.bin",
    ):
        region = files[file.rpartition("/")[2]]
        (package / file).parent.mkdir(parents=True, exist_ok=True)
        (package / file).write_bytes(contents[start + region["offset"] :][: region["size"]])
    inside, alone = module_daemon.add_model(path), module_daemon.add_model(package)
    assert inside == alone | {"name": "tiny-forward"}
    inputs = {
        one["name"]: np.random.default_rng(0).random(one["shape"], np.float32) for one in alone["inputs"]
    }
    np.testing.assert_equal(run_on(module_daemon, path, inputs), run_on(module_daemon, package, inputs))


def test_what_lies_outside_is_named_wherever_it_is_timed(module_daemon, client, tmp_path):
    methods = {"forward": [(CORE_ML, PAYLOAD), ("XnnpackBackend", b"x")]}
    path = written(tmp_path, program_of(methods, ["aten::topk", "aten::add", "aten::add"]))
    outside = "not timed: XnnpackBackend partition (1), aten::add (2), aten::topk (1)."
    assert outside in module_daemon.cli("profile", path, *QUICK_FLAGS).stderr
    assert any(outside in warning["message"] for warning in module_daemon.profile(path)["warnings"])
    with pytest.warns(aneprof.AneprofWarning, match="aten::topk"):
        client.profile(path, engine="onnxruntime", launches=1, iterations=2)
    assert module_daemon.add_model(EXAMPLE)["warnings"] == []


def test_each_partition_is_named_for_its_method(module_daemon, tmp_path):
    reference = b'CMJR{"version": 1, "key": "k", "functionName": "%s"}'
    methods = {
        "encode": [(CORE_ML, PAYLOAD), (CORE_ML, PAYLOAD)],
        "prefill": [(CORE_ML, reference % b"prefill")],
        "step": [(CORE_ML, reference % b"step")],
    }
    path = written(tmp_path, program_of(methods, shared={"k": PAYLOAD}))
    models = module_daemon.post("/v1/models", {"path": str(path)}).json(201)["models"]
    assert [model["name"] for model in models] == ["net-encode-1", "net-encode-2", "net-prefill+step"]
    assert {model["id"] for model in models} == {module_daemon.add_model(EXAMPLE)["id"]}
    assert "holds 3 models" in module_daemon.post_job(path).json(422)["detail"]


def renaming_to(name):
    return lambda nodes: nodes[2]["children"].update({name: nodes[2]["children"].pop("Manifest.json")})


def holding(payload):
    return program_of({"forward": [(CORE_ML, payload)]})


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (
            program_of({"forward": [("XnnpackBackend", b"x")]}),
            "whole, but holds no Core ML. It is for XnnpackBackend",
        ),
        (program_of({"forward": []}, ["aten::add"]), "whole, but holds no Core ML"),
        (holding(b'CMJR{"key": "elsewhere"}'), "not in this file"),
        (holding(PAYLOAD)[:-100], "damaged: it points past its own end"),
        (holding(PAYLOAD[:-3]), "damaged: the index"),
        (holding(payload_of(FILES, renaming_to(".."))), "cannot be that of a file"),
        (holding(payload_of(FILES, renaming_to("/tmp/escaped"))), "cannot be that of a file"),
        (holding(payload_of(FILES, lambda nodes: nodes[2]["children"].update(loop=0))), "twice"),
        (b"PK not a program", "not an ExecuTorch program"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_program_that_cannot_be_used_says_why(module_daemon, tmp_path, contents, words):
    assert words in module_daemon.cli("inspect", written(tmp_path, contents), status=2).stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("llama.gguf", "GGUF"),
        ("model.safetensors", "no graph"),
        ("traced.PT", "TorchScript"),
        ("a.mlperf", "aneprof import"),
    ],
)
def test_a_kind_that_we_cannot_take_is_named(module_daemon, client, tmp_path, name, words):
    path = written(tmp_path, b"contents", name)
    assert words in module_daemon.upload(b"contents", name).json(422)["detail"]
    for given in (path, tmp_path):
        assert words in module_daemon.cli("profile", given, status=2).stderr
        with pytest.raises(aneprof.RequestError, match=words):
            client.profile(given)
