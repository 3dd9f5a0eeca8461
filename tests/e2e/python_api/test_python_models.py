"""The models and inputs that the Python client sends."""

import json
import os
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aneprof
import coremltools as ct
import numpy as np
import onnx
import pytest
from coremltools.converters.mil import Builder
from harness import EXAMPLE, QUICK, digest_of, only_measurement
from python_client import QUICK_PAIRS, converted, raised
from sample_models import coreml_models, mil_text
from sample_models.model_builders import files_of, npy_bytes, save_onnx, save_onnx_text

pytestmark = pytest.mark.usefixtures("home")


def named_by_cli(daemon, path):
    (model,) = daemon.cli_json("model-list", "inspect", path)["models"]
    return aneprof.Model(model["id"], model["name"])


def with_external_data(folder):
    path = folder / "scaled.onnx"
    folder.mkdir()
    model = onnx.load(save_onnx_text(path, "g (float[4] x) => (float[4] y) { y = Mul(x, w) }"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.arange(4, dtype=np.float32), "w"))
    onnx.save(model, path, save_as_external_data=True, location="scaled.data", size_threshold=0)
    return path


def as_cache(source, folder):
    """As Hugging Face keeps a repository: each file is a link to a blob that is named by its hash."""
    (folder / "blobs").mkdir(parents=True)
    for path, content in files_of(source).items():
        blob, link = folder / "blobs" / digest_of(content)[7:], folder / "snapshot" / source.name / path
        blob.write_bytes(content)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(blob, link.parent))
    return folder / "snapshot" / source.name


def littered(folder):
    package = shutil.copytree(EXAMPLE, folder / "Littered.MLPACKAGE")
    for path in [".DS_Store", "Data/._x", "__MACOSX/y", ".git/HEAD", ".kept", "Data/é.txt", "Data.txt"]:
        (package / path).parent.mkdir(exist_ok=True)
        (package / path).write_text(path)
    (package / "Data/loop").symlink_to(package)
    (package / "Data/unfinished").symlink_to(folder / "absent")
    return package


def compiled(folder):
    mil = mil_text.scaling(folder)
    bundle = folder / "scaling.mlmodelc"
    shutil.copytree(mil.parent / "weights", bundle / "weights")
    shutil.copy(mil, bundle / "model.mil")
    return bundle


def beside_its_twin(folder):
    compiled(folder).rename(shutil.copytree(EXAMPLE, folder / "repo/a.mlpackage").with_suffix(".mlmodelc"))
    (folder / "repo/README.md").write_text("A model")
    return folder / "repo"


def archived(folder, kind):
    return Path(shutil.make_archive(folder / "spotter", kind, EXAMPLE.parent, EXAMPLE.name))


def neural_network():
    program = Builder.program(input_specs=[Builder.TensorSpec((1, 4))])(coreml_models.relu)
    return ct.convert(program, convert_to="neuralnetwork", skip_model_load=True)


FORMS = {
    "package": lambda folder: EXAMPLE,
    "trailing slash": lambda folder: f"{EXAMPLE}/",
    "renamed": lambda folder: shutil.copytree(EXAMPLE, folder / "version.2"),
    "littered": littered,
    "cached": lambda folder: as_cache(EXAMPLE, folder / "cache"),
    "compiled": compiled,
    "folder with a twin": beside_its_twin,
    "mil": mil_text.scaling,
    "onnx": lambda folder: save_onnx(folder / "relu.onnx"),
    "external data": lambda folder: with_external_data(folder / "onnx"),
    "cached external data": lambda folder: (
        as_cache(with_external_data(folder / "onnx").parent, folder / "cache") / "scaled.onnx"
    ),
    "zip": lambda folder: archived(folder, "zip"),
    "tar": lambda folder: archived(folder, "gztar"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_path_is_profiled_under_the_id_and_the_name_that_the_cli_gives(client, module_daemon, home, form):
    path = FORMS[form](home)
    result = client.profile(path, cold=False, **QUICK)
    assert result.model == named_by_cli(module_daemon, path)
    assert result.measurements["cpu_only"].predict_ms > 0
    assert result.job_id in [point.job for one in client.history(path).series for point in one.points]


def test_a_tilde_a_dot_and_an_id_name_a_model(client, home, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLE, home / "mine.mlpackage"))
    model = client.fallback("~/mine.mlpackage").model
    assert model.name == "mine"
    assert [client.fallback(one).model for one in (Path("~/mine.mlpackage"), ".")] == [model] * 2
    assert client.fallback(model.id, name="mine").model == model


def test_a_path_that_is_not_one_model_is_refused_by_its_name(client, home):
    save_onnx(home / "two/a.onnx")
    save_onnx(home / "two/b.onnx", "Tanh")
    (home / "empty").mkdir()
    (home / "notes.txt").touch()
    (home / "junk.onnx").write_text("junk")
    (home / "dangling.onnx").symlink_to(home / "absent")
    os.mkfifo(home / "pipe.onnx")
    shutil.make_archive(home / "two", "zip", home / "two")
    with_external_data(home / "lone").with_suffix(".data").unlink()
    for path, cause in {
        "absent.mlpackage": "does not exist",
        "two": "holds 2 models (a.onnx, b.onnx)",
        "two.zip": "holds 2 models (a, b)",
        "empty": "holds no model",
        "notes.txt": "is not a model",
        "junk.onnx": "junk.onnx",
        "dangling.onnx": "is a link to a file that does not exist",
        "pipe.onnx": "not a regular file",
        "lone/scaled.onnx": "scaled.data",
    }.items():
        message = str(raised(aneprof.RequestError, client.profile, home / path))
        assert (cause in message, Path(path).name in message) == (True, True), message
    assert "empty" in str(raised(aneprof.RequestError, client.profile, ""))
    with pytest.raises(TypeError, match="a path or a coremltools MLModel, and not a list"):
        client.profile([EXAMPLE])


def test_a_model_cannot_have_a_file_from_outside_its_folder_sent(relay, relu, home):
    (home / "private").write_text("private")
    paths = ["../private", str(home / "private")]

    def name_other_files(call, document):
        for model in document.get("models", []):
            model["external_files"] = paths
        return document

    relay.edit = name_other_files
    relay.client.profile(save_onnx(home / "models/relu.onnx"), **QUICK)
    assert [call.body for call in relay.sent("PUT", "/")] == [relu.read_bytes()]


def test_models_go_by_manifest_and_unchanged_weights_travel_once(relay, home):
    relay.client.fallback(EXAMPLE)
    edited = ct.models.MLModel(str(EXAMPLE), skip_model_load=True)
    edited.author = "Someone else"
    relay.client.fallback(edited)
    bodies = [call.body for call in relay.sent("PUT", "/v1/blobs/")]
    assert sorted(bodies[:3]) == sorted(files_of(EXAMPLE).values())
    assert [b"Someone else" in body for body in bodies[3:]] == [True]
    assert [set(json.loads(call.body)) for call in relay.sent("POST", "/v1/models")] == [
        {"name", "files"}
    ] * 2


def test_an_archive_is_sent_whole_and_only_its_models_files_are_kept(relay, home):
    archive = archived(home, "zip").rename(home / "a&b é.zip")
    assert relay.client.fallback(archive).model.name == "keyword-spotter"
    (call,) = relay.sent("POST", "/v1/models?filename=a%26b+%C3%A9.zip")
    assert (call.body, relay.sent("PUT", "/")) == (archive.read_bytes(), [])
    assert set(relay.behind.stored_files()) == set(map(digest_of, files_of(EXAMPLE).values()))


def test_a_job_names_its_model_and_says_where_a_path_was(relay, relu, monkeypatch):
    monkeypatch.chdir(relu.parent)
    stored = relay.client.profile("./relu.onnx", **QUICK).model
    for model in (stored.id, converted()):
        relay.client.profile(model, **QUICK)
    sent = [json.loads(call.body)["model"] for call in relay.sent("POST", "/v1/jobs")]
    assert [(one["name"], one.get("origin")) for one in sent] == [
        ("relu", str(relu)),
        ("relu", None),
        ("model", None),
    ]


def test_like_models_of_one_name_in_two_folders_have_a_history_each(daemon, home):
    client = aneprof.Client(daemon.url)
    client.profile(save_onnx(home / "asr/model.onnx"), **QUICK)
    with pytest.warns(aneprof.AneprofWarning, match='"tts/model"'):
        client.profile(save_onnx(home / "tts/model.onnx", "Tanh"), **QUICK)
    assert [one.benchmark for one in client.history().series] == ["model", "tts/model"]


def test_a_content_id_outlasts_an_edit_of_the_description(client):
    edited = ct.models.MLModel(str(EXAMPLE), skip_model_load=True)
    edited.author = "Someone else"
    result = client.compare(EXAMPLE, edited, **QUICK_PAIRS)
    expected = result.raw["result"]["model"]["content_id"]
    models = [result.base, result.candidate, client.fallback(EXAMPLE).model]
    models.append(client.profile(EXAMPLE, **QUICK).model)
    assert ([one.content_id for one in models], result.base == result.candidate) == ([expected] * 4, False)


def damage(daemon, file):
    blob = daemon.data / "blobs" / digest_of(file.read_bytes()).removeprefix("sha256:")
    blob.chmod(0o600)
    blob.write_bytes(b"damaged")


@pytest.mark.usefixtures("sqlite")
@pytest.mark.parametrize(
    ("after", "fault"),
    [("PUT /v1/blobs", "damage"), ("POST /v1/models", "damage"), ("POST /v1/models", "delete")],
)
def test_a_file_that_is_lost_before_its_job_is_submitted_is_sent_again(relay, relu, after, fault):
    def lose_it_once(call, document):
        if relay.sent(*after.split()) == [call] and fault == "damage":
            damage(relay.behind, relu)
        elif relay.sent(*after.split()) == [call]:
            assert relay.behind.delete(f"/v1/models/{document['models'][0]['id']}").status == 204
        return document

    relay.edit = lose_it_once
    result = relay.client.profile(relu, name="chosen", **QUICK)
    assert (result.model.name, len(relay.sent("POST", "/v1/models"))) == ("chosen", 2)
    assert [job["state"] for job in relay.behind.jobs()] == ["succeeded"]


@pytest.mark.usefixtures("sqlite")
def test_a_job_whose_base_is_damaged_in_the_queue_is_made_again(relay, relu, home):
    candidate = save_onnx(home / "new.onnx", "Tanh")
    with ThreadPoolExecutor() as pool, relay.behind.queue_held():
        call = pool.submit(relay.client.compare, relu, candidate, base_name="old", **QUICK_PAIRS)
        relay.await_call("GET", "/v1/jobs/")
        damage(relay.behind, relu)
    failed, repeated = relay.behind.jobs()
    assert (failed["error"]["code"], repeated["id"]) == ("missing_blob", call.result().job_id)
    assert call.result().base.name == "old"


@pytest.mark.usefixtures("sqlite")
def test_a_file_that_is_damaged_every_time_is_sent_three_times(relay, relu):
    def lose_it(call, document):
        if call.method == "PUT":
            damage(relay.behind, relu)
        return document

    relay.edit = lose_it
    error = raised(aneprof.RequestError, relay.client.profile, relu, **QUICK)
    assert (error.code, len(relay.sent("PUT", "/v1/blobs"))) == ("missing_blob", 3)


def test_a_large_file_is_streamed_and_one_over_the_limit_is_refused_in_the_daemons_words(
    client, start_daemon, home
):
    package = shutil.copytree(EXAMPLE, home / "large.mlpackage")
    with (package / "Data/padding").open("wb") as padding:
        padding.truncate(64_000_000)
    tracemalloc.start()
    try:
        model = client.fallback(package).model
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (model.name, peak_bytes < 8_000_000) == ("large", True)
    strict = start_daemon("--max-model-bytes", 1_000_000)
    error = raised(aneprof.RequestError, aneprof.profile, package, url=strict.url)
    assert (error.code, "--max-model-bytes" in str(error)) == ("too_large", True)


def test_a_converted_model_has_a_stable_name_and_the_id_that_it_has_once_saved(client, module_daemon, home):
    model = converted()
    model.short_description = "Set after the conversion"
    unnamed, named = (
        client.profile(model, name=name, project="converted", **QUICK) for name in (None, "head/v2.1")
    )
    saved = named_by_cli(module_daemon, coreml_models.save(model, home / "saved.mlpackage"))
    assert (unnamed.model, named.model) == (
        aneprof.Model(saved.id, "model"),
        aneprof.Model(saved.id, "head/v2.1"),
    )
    assert named.raw["result"]["model"]["metadata"]["description"] == "Set after the conversion"
    assert [one.benchmark for one in client.history(model).series] == ["model", "head/v2.1"]
    comparison = client.compare(converted((2, 4)), model, **QUICK_PAIRS)
    assert (comparison.base.name, comparison.candidate.name) == ("base", "model")


def test_a_loaded_model_keeps_its_packages_name_and_until_it_is_edited_its_id(client, module_daemon):
    model = ct.models.MLModel(str(EXAMPLE), skip_model_load=True)
    on_disk = named_by_cli(module_daemon, EXAMPLE)
    assert client.fallback(model).model == on_disk
    model.author = "Someone else"
    edited = client.fallback(model).model
    assert (edited.name, edited.id == on_disk.id) == (on_disk.name, False)


def test_a_model_that_was_loaded_for_a_function_runs_that_one(client, home):
    model = ct.models.MLModel(
        str(coreml_models.multifunction(home)), function_name="decode", skip_model_load=True
    )
    outputs = [
        only_measurement(client.profile(model, function=function, **QUICK).raw)["outputs"][0]["name"]
        for function in (None, "prefill")
    ]
    assert outputs == ["next", "y"]
    assert [one.function for one in client.history(model).series] == ["decode"]


def test_a_neural_network_goes_as_one_file(client, module_daemon, home):
    model = neural_network()
    path = coreml_models.save(model, home / "old.mlmodel")
    for source in (model, path):
        error = raised(aneprof.JobFailedError, client.profile, source, name="old", **QUICK)
        assert error.result.model == named_by_cli(module_daemon, path)
    module_daemon.import_results({"model": {"id": error.result.model.id}, "predict_ms": 7}).json(201)
    assert [one.points[0].value for one in client.history(path).series] == [7]


def test_inputs_are_arrays_files_numbers_and_ranges(client, module_daemon, home):
    names = "abcdef"
    graph = f"g ({', '.join(f'float[2, 2] {name}' for name in names)}) => (float[2, 2] y) "
    path = save_onnx_text(home / "sum.onnx", graph + "{ y = Sum(a, b, c, d, e, f) }")
    array = np.arange(8.0).reshape(2, 4)[:, ::2]
    np.save(home / "b.npy", array + 1)
    values = [array, Path("~/b.npy"), 3, np.float32(0.5), range(10), (-1, np.int64(1))]
    result = client.profile(path, inputs=dict(zip(names, values, strict=True)), **QUICK)
    assert list(result.raw["request"]["inputs"].values()) == [
        {"blob": digest_of(npy_bytes(array))},
        {"blob": digest_of(npy_bytes(array + 1))},
        {"constant": 3},
        {"constant": 0.5},
        {"range": [0, 9]},
        {"range": [-1, 1]},
    ]
    assert module_daemon.get(f"/v1/blobs/{digest_of(npy_bytes(array))}").body == npy_bytes(array)


def test_text_stays_text_even_if_it_is_a_files_name(relay, relu):
    error = raised(aneprof.RequestError, relay.client.profile, relu, inputs={"x": str(relu)})
    assert json.loads(relay.calls[-1].body)["inputs"] == {"x": {"text": str(relu)}}
    assert error.code == "invalid_input"
