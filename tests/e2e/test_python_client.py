"""The Python client, against real daemons."""

import dataclasses
import json
import os
import pickle
import queue
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import traceback
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import aneprof
import coreml_models
import coremltools as ct
import mil_text
import numpy as np
import onnx
import pytest
import trustme
from aneprof import _options
from coremltools.converters.mil import Builder
from harness import EXAMPLE, PATIENCE_S, QUICK, ROOT, digest_of, only_measurement
from model_builders import files_of, npy_bytes, save_onnx, save_onnx_text

ON_ANE = ROOT / "examples/ane-check.mlpackage"
QUICK_PAIRS = {name: value for name, value in QUICK.items() if name != "launches"} | {"pairs": 2}
HOSTILE = '<img src=x onerror="a()">&\x1b[2J\r\n\x9b\u202e名前'


class RelayHandler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        self.server.calls.append(call)
        self.server.arrivals.put(call)
        with closing(self.server.behind.connect()) as connection:
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            connection.request(self.command, self.path, body or None, headers)
            response = connection.getresponse()
            content = response.read()
        if content:
            document = self.server.edit(call, json.loads(content))
            if document is None:
                return
            content = json.dumps(document).encode()
        self.send_response(response.status)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = relay

    def log_message(self, *_):
        pass


class Relay(ThreadingHTTPServer):
    """Records the requests to a daemon. `edit` may change an answer, or lose it by returning None."""

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), RelayHandler)
        self.behind, self.calls, self.arrivals = behind, [], queue.Queue()
        self.edit = lambda call, document: document
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.client = aneprof.Client(self.url)
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def sent(self, method, path):
        return [call for call in self.calls if call.method == method and call.path.startswith(path)]

    def await_call(self, method, path):
        while True:
            call = self.arrivals.get(timeout=PATIENCE_S)
            if call.method == method and call.path.startswith(path):
                return call


@pytest.fixture
def relay(daemon):
    with Relay(daemon) as server:
        yield server
        server.shutdown()


@pytest.fixture
def client(module_daemon):
    return aneprof.Client(module_daemon.url)


@pytest.fixture
def dead_address():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, dead_address):
    """Keeps every test away from a developer's own daemon."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(tmp_path / "no daemon"))
    monkeypatch.setenv("ANEPROF_LISTEN", dead_address)
    return tmp_path


def raised(kind, call, *arguments, **options):
    """The error, which must be one line with no other exception behind it."""
    with pytest.raises(kind) as caught:
        call(*arguments, **options)
    error = caught.value
    assert isinstance(error, aneprof.AneprofError)
    assert str(error).isprintable()
    assert "".join(traceback.format_exception(error)).count("Traceback") == 1
    return error


def views(result):
    """The words of the table and of the HTML, which must be well formed."""
    texts = str(result), " ".join(ElementTree.fromstring(result._repr_html_()).itertext())
    return [" ".join(text.split()) for text in texts]


def assert_shows(result, *phrases):
    for view in views(result):
        assert [phrase for phrase in phrases if phrase not in view] == [], view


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


def converted(shape=(1, 4)):
    weights = np.linspace(0, 1, 64, dtype=np.float32).reshape(16, 4)
    return coreml_models.convert(lambda x: Builder.linear(x=x, weight=weights), Builder.TensorSpec(shape))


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
    assert [client.fallback(one).model for one in (Path("~/mine.mlpackage"), ".", model.id)] == [model] * 3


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
    unnamed, named = client.profile(model, **QUICK), client.profile(model, name="head/v2.1", **QUICK)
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


def test_a_bad_input_or_option_is_named(client, relu):
    for options, cause in [
        ({"inputs": {"x": [0, 1]}}, 'Input "x" is a list'),
        ({"inputs": {"x": np.array([None])}}, 'Input "x" is an array of object'),
        ({"inputs": np.zeros(4)}, "by the names of the inputs"),
        ({"iteration": 3}, "Did you mean iterations="),
        ({"commit": b"3f2a"}, "commit= does not take a bytes"),
    ]:
        with pytest.raises(TypeError, match=cause):
            client.profile(relu, **options)
    for options, cause in [
        ({"inputs": {"x": range(0)}}, 'Input "x": range(0, 0) is empty'),
        ({"inputs": {"x": float("nan")}}, "inputs= takes finite numbers"),
        ({"inputs": {"z": 1}}, 'no input "z"'),
        ({"inputs": {"x": Path("absent.npy")}}, 'Cannot read "absent.npy"'),
        ({"inputs": {"x": "x.npy"}}, "in Python is a Path"),
        ({"launches": 0}, "`launches` must be at least 1"),
        ({"compute_units": "ane"}, "cpu_and_neural_engine"),
    ]:
        assert cause in str(raised(aneprof.RequestError, client.profile, relu, **options))


def test_numpy_scalars_are_options_and_history_takes_one_setting(client, relu):
    job = client.profile(relu, launches=np.int64(1), cold=np.False_, benchmark="scalars").raw
    assert (job["request"]["launches"], job["request"]["cold"]) == (1, False)
    frame = client.history(benchmark="scalars", compute_units=["cpu_only"]).to_pandas()
    assert (len(frame), frame["low"].dtype) == (1, float)
    assert "one setting" in str(
        raised(aneprof.RequestError, client.history, compute_units=["all", "cpu_only"])
    )
    with pytest.raises(TypeError, match="url= takes text"):
        aneprof.history(url=7468)
    with pytest.raises(TypeError, match="min_ane_percent= takes a number"):
        aneprof.assert_on_ane(relu, min_ane_percent="95")


def test_options_reach_the_job(client, home):
    plain = {"priority": "high", "seed": 7, "ops": True, "samples": True, "min_snr_db": 20, "timeout_s": 99}
    plain |= {"engine_options": {"threads": 1}, **QUICK}
    context = {"project": "asr", "benchmark": "b", "branch": "main", "commit": "3f2a", "tags": ["small"]}
    result = client.profile(
        coreml_models.enumerated(home),
        compute_units=list(ct.ComputeUnit),
        shapes={"x": np.array([1, 64])},
        commit_time=datetime(2026, 3, 1, 10, 30, tzinfo=timezone(timedelta(hours=1))),
        function=None,
        **plain,
        **context,
    )
    request = result.raw["request"]
    assert request.items() >= (plain | {"shapes": {"x": [1, 64]}}).items()
    assert request["compute_units"] == ["all", "cpu_and_gpu", "cpu_only", "cpu_and_neural_engine"]
    assert request["context"].items() >= context.items()
    assert datetime.fromisoformat(request["context"]["commit_time"]) == datetime(
        2026, 3, 1, 9, 30, tzinfo=UTC
    )
    measurement = result.measurements["cpu_only"]
    assert (measurement.accuracy.passed, list(measurement.accuracy.snr_db)) == (True, ["y"])
    assert "relu" in [op.type for op in measurement.operations]
    assert_shows(result, "simulated", "It passed", "relu")


def test_every_option_is_one_of_the_apis_and_is_in_the_manual(module_daemon):
    fields = module_daemon.get("/v1/schemas/job-request").json()["properties"]
    known = {*fields, *fields["context"]["properties"], "name"}
    known |= {f"base_{name}" for name in fields["base"]["properties"]}
    kinds = [_options.ProfileOptions, _options.FallbackOptions, _options.CompareOptions]
    options = {name for kind in kinds for name in kind.__annotations__}
    assert options <= known
    manual = (ROOT / "docs/python.md").read_text()
    assert [
        name for name in {*options, *_options.HistoryOptions.__annotations__} if f"`{name}`" not in manual
    ] == []


def test_a_profile_is_typed_frozen_and_labelled(client, module_daemon):
    result = client.profile(EXAMPLE, compute_units=ct.ComputeUnit.CPU_ONLY, **QUICK)
    assert result.raw == module_daemon.job(result.job_id)
    assert result.url == f"{module_daemon.url}/#/jobs/{result.job_id}"
    measurement, document = result.measurements["cpu_only"], only_measurement(result.raw)
    assert (measurement.predict_ms, measurement.cold_compile_ms, measurement.ane_percent) == (
        document["predict"]["median_ms"],
        document["cold_compile_ms"],
        0,
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        measurement.predict_ms = 0
    assert_shows(result, "keyword-spotter", "not Core ML's", "onnxruntime", "cpu_only ok", result.url)
    assert f'href="{result.url}"' in result._repr_html_()
    assert repr(result) == str(result)
    # The figure is rounded as the command line's is.
    row = next(line for line in str(result).splitlines() if "cpu_only" in line)
    assert " ".join(row.split()[2:4]) in module_daemon.cli("jobs", result.job_id).stdout


def edit_every_object(value, edit):
    if isinstance(value, list):
        return [edit_every_object(item, edit) for item in value]
    if isinstance(value, dict):
        return edit({name: edit_every_object(item, edit) for name, item in value.items()})
    return value


def four_results(client, model, **options):
    return [
        client.profile(model, ops=True, accuracy=True, **QUICK, **options),
        client.fallback(model, ops=True, chip="m4", **options),
        client.compare(model, model, **QUICK_PAIRS, **options),
        client.history(**options),
    ]


def test_fields_of_a_later_version_are_kept_in_raw(relay):
    def extend(one):
        is_record = one.keys() & {"id", "name", "code", "status", "source", "metric", "job", "verdict"}
        return one | {"later": {"x": 1}} if is_record else one

    relay.edit = lambda call, document: edit_every_object(document, extend)
    profile, fallback, comparison, history = four_results(relay.client, EXAMPLE)
    parts = [profile, profile.measurements["cpu_only"], fallback, fallback.reasons[0], fallback.operations[0]]
    for part in [*parts, comparison.metrics[0], history.series[0]]:
        assert (part.raw["later"], hasattr(part, "later")) == ({"x": 1}, False)


def test_the_test_doubles_figures_are_labelled(relay):
    def as_the_doubles(one):
        changes = {"test_double": True, "source": "measured", "engine": "coreml"}
        if "points" in one:
            changes["engine"] = "coreml_test_double"
        return one | {name: value for name, value in changes.items() if name in one}

    relay.edit = lambda call, document: edit_every_object(document, as_the_doubles)
    results = four_results(relay.client, EXAMPLE)
    for result in results:
        assert_shows(result, "TEST DOUBLE")
        assert "not Core ML's" not in str(result)
    with pytest.raises(AssertionError, match=r"^keyword-spotter \(test double\)"):
        aneprof.assert_on_ane(results[1])


def test_users_text_stays_text(client):
    results = four_results(client, EXAMPLE, name=HOSTILE, project=HOSTILE)
    assert results[0].model.name == results[3].series[0].project == HOSTILE
    spelled_out = r'<img src=x onerror="a()">&\x1b[2J\r\n\x9b\u202e名前'
    for result in results:
        assert_shows(result, spelled_out)
        assert str(result).replace("\n", "").isprintable()
        assert "<img" not in result._repr_html_()
    with pytest.raises(AssertionError) as caught:
        aneprof.assert_on_ane(results[1])
    assert str(caught.value).replace("\n", "").isprintable()
    assert spelled_out in str(raised(aneprof.RequestError, client.profile, HOSTILE))


def test_a_prediction_is_the_daemons_and_waits_for_no_job(daemon):
    with daemon.queue_held():
        result = aneprof.fallback(EXAMPLE, url=daemon.url, chip="m1", ops=True, compute_units="cpu_only")
    assert result.raw == daemon.predict(EXAMPLE, chip="m1", ops=True)
    assert (result.source, result.chip, result.url, daemon.jobs()) == ("predicted", "m1", None, [])
    assert (result.reasons[0].code, result.reasons[0].op_types) == ("unsupported_op", {"lstm": 1})
    assert_shows(result, "Predicted for an M1", "not measured", "does not use compute_units=")
    assert "one chip" in str(raised(aneprof.RequestError, aneprof.fallback, EXAMPLE, chip="all"))


def test_fallback_is_a_job_only_with_a_neural_engine_a_whole_model_and_no_chip(relay, home):
    devices = ["cpu", "gpu"]

    def as_a_mac(call, document):
        core_ml = {"name": "coreml", "available": True, "devices": devices, "formats": ["mlpackage"]}
        return document | {"engines": [core_ml]} if call.path == "/v1/machine" else document

    relay.edit = as_a_mac
    weightless = shutil.copytree(EXAMPLE, home / "graph.mlpackage", ignore=shutil.ignore_patterns("*.bin"))
    assert relay.client.fallback(EXAMPLE).job_id is None
    devices.append("ane")
    assert relay.client.fallback(EXAMPLE, chip="m2").job_id is None
    assert relay.client.fallback(weightless).job_id is None
    result = relay.client.fallback(EXAMPLE, commit="3f2a", compute_units=ct.ComputeUnit.CPU_AND_NE)
    (job,) = relay.behind.jobs(kind="fallback", commit="3f2a")
    assert (result.url, result.raw) == (f"{relay.url}/#/jobs/{job['id']}", job["result"]["fallback"])
    measured = dataclasses.replace(result, source="measured")
    assert_shows(measured, "Measured: as Core ML placed it", result.url)


def test_a_regression_is_a_verdict(faulty_daemon, worker, home):
    worker.script_times(old=[10, 10.1, 9.9, 10] * 2, new=[12, 12, 12, 12.1] * 2)
    result = aneprof.compare(
        save_onnx(home / "a.onnx"),
        save_onnx(home / "new.onnx", "Tanh"),
        url=faulty_daemon.url,
        base_name="old",
        base_engine="onnxruntime",
        base_compute_units=ct.ComputeUnit.CPU_ONLY,
        compute_units="cpu_only",
        floors={"predict_ms": {"percent": 5}},
        **QUICK_PAIRS | {"pairs": 4},
    )
    (gate,) = [one for one in result.metrics if one.gated]
    assert (result.verdict, gate.metric, gate.raw["floor_percent"]) == ("regressed", "predict_ms", 5)
    assert 1.15 < gate.ci95[0] < gate.ratio < gate.ci95[1] < 1.25
    assert result.raw["request"]["base"]["compute_units"] == ["cpu_only"]
    assert_shows(result, "new against old: regressed", "10.0 ms 12.0 ms", "not Core ML's", result.url)


def test_history_follows_every_page_into_pandas(daemon):
    def point(benchmark, day, value):
        context = {"benchmark": benchmark, "commit": f"c{day}", "commit_time": f"2026-03-{day:02}"}
        return {"context": context, "predict_ms": value, "shapes": {"x": [1, 2]}}

    stepped = [point("stepped", day, (5 if day < 9 else 8) + day % 2 / 100) for day in range(1, 17)]
    daemon.import_results([point(f"b{number}", 1, 1) for number in range(120)] + stepped).json(201)
    client = aneprof.Client(daemon.url)
    history = client.history()
    frame = history.to_pandas()
    assert (len(history.series), len(frame), frame.groupby(["benchmark", "shapes"]).ngroups) == (
        121,
        136,
        121,
    )
    last = frame.iloc[-1]
    assert (last["commit"], last["value"], last["time"]) == ("c16", 8, datetime(2026, 3, 16, tzinfo=UTC))
    assert [(one.commit, one.is_worse) for one in history.series[-1].change_points] == [("c9", True)]
    assert_shows(history, "unknown (not Core ML, imported)", "c9", "worse", "x=1x2")
    late = client.history(
        benchmark="stepped", since=date(2026, 3, 14), until=datetime(2026, 3, 16, tzinfo=UTC)
    )
    assert list(late.to_pandas()["commit"]) == ["c14", "c15"]
    nothing = client.history(metric="size_bytes")
    assert (len(nothing.to_pandas()), list(nothing.to_pandas())) == (0, list(frame))
    assert_shows(nothing, "No point")


def test_a_model_or_a_name_narrows_the_history_and_a_reader_may_ask(daemon):
    client = aneprof.Client(daemon.url, token=daemon.token)
    first, second = (client.profile(model, name="enc", **QUICK) for model in (EXAMPLE, converted()))
    imported = {"model": {"id": first.model.id, "name": "other"}, "engine": "coreml", "predict_ms": 1}
    (job,) = daemon.import_results(imported).json(201)["jobs"]
    reader = aneprof.Client(daemon.url, token=daemon.user("viewer", "read").token)
    assert list(reader.history(name="enc").to_pandas()["job"]) == [first.job_id, second.job_id]
    history = reader.history(EXAMPLE)
    assert history.to_pandas()[["job", "imported"]].to_numpy().tolist() == [
        [first.job_id, False],
        [job["id"], True],
    ]
    assert_shows(history, "onnxruntime (not Core ML)", "coreml (imported)")
    assert "use name=" in str(raised(aneprof.RequestError, reader.history, "enc"))


def test_the_assertion_fails_a_projects_own_suite_and_says_what_to_do(module_daemon, home):
    (home / "test_models.py").write_text(
        "import aneprof\n"
        f"def test_convolutions(): aneprof.assert_on_ane({str(ON_ANE)!r}, min_ane_percent=50, chip='m4')\n"
        f"def test_spotter(): aneprof.assert_on_ane({str(EXAMPLE)!r}, min_ane_percent=95, chip='m4')\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=home,
        env=user_environment(module_daemon.url) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    for phrase in [
        "1 failed, 1 passed",
        "keyword-spotter (predicted) has 0.0% of its ops on the ANE, and needs 95%.",
        'unsupported_op: Unsupported MIL operation "lstm"',
        "Ops: lstm_cast_fp16_0",
        "Fix: Unroll",
    ]:
        assert phrase in done.stdout
    assert "_assertion.py" not in done.stdout


def test_the_assertions_limits(client):
    result = client.fallback(EXAMPLE, chip="m4")
    assert aneprof.assert_on_ane(result, max_cpu_ops=result.cpu_ops) is result
    with pytest.raises(AssertionError, match="12 of its ops on the CPU, and may have 11"):
        aneprof.assert_on_ane(result, max_cpu_ops=11)
    with pytest.raises(AssertionError, match=r">99.9% of its ops on the ANE, and needs 100%"):
        aneprof.assert_on_ane(dataclasses.replace(result, ane_percent=99.99))
    with pytest.raises(TypeError, match="give chip to fallback"):
        aneprof.assert_on_ane(result, chip="m1")
    assert "0 to 100" in str(raised(aneprof.RequestError, aneprof.assert_on_ane, result, min_ane_percent=-1))


def test_arguments_come_before_the_environment(daemon, monkeypatch, dead_address):
    token = daemon.user("ci").token
    monkeypatch.setenv("ANEPROF_URL", f"{daemon.url}/")
    monkeypatch.setenv("ANEPROF_TOKEN", f"{token}\n")
    assert aneprof.profile(EXAMPLE, **QUICK).raw["submitter"] == "ci"
    monkeypatch.setenv("ANEPROF_URL", dead_address)
    other = daemon.user("other").token
    assert aneprof.profile(EXAMPLE, url=daemon.url, token=other, **QUICK).raw["submitter"] == "other"


def test_the_local_daemon_is_found_by_its_folder_and_else_at_the_usual_address(
    daemon, module_daemon, monkeypatch, home
):
    daemon.user("ci")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(daemon.data))
    client = aneprof.Client()
    assert client.profile(EXAMPLE, **QUICK).url.startswith(daemon.url)
    monkeypatch.delenv("ANEPROF_DATA_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    usual = home / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    usual.mkdir(parents=True)
    (usual / "aneprof").symlink_to(daemon.data)
    daemon.restart()
    assert (client.url, len(client.history().series)) == (daemon.url, 1)

    daemon.kill()
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(daemon.data))
    monkeypatch.setenv("ANEPROF_LISTEN", f"127.0.0.1:{module_daemon.port}")
    assert client.profile(EXAMPLE, **QUICK).url.startswith(module_daemon.url)
    monkeypatch.delenv("ANEPROF_LISTEN")
    assert client.url == "http://127.0.0.1:7468"


def serve_https(start_daemon, folder, name):
    """Returns the daemon, and the file of the authority that signed its certificate."""
    authority = trustme.CA()
    ca_file, certificate = folder / f"{name}-ca.pem", folder / f"{name}.pem"
    authority.cert_pem.write_to_path(ca_file)
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(certificate)
    context = ssl.create_default_context(cafile=ca_file)
    context.check_hostname = False
    return start_daemon("--tls-certificate", certificate, "--tls-key", certificate, tls=context), ca_file


def test_https_needs_a_trusted_certificate_or_the_local_daemons_key(start_daemon, home, monkeypatch):
    daemon, ca_file = serve_https(start_daemon, home, "127.0.0.1")
    misnamed, other_ca_file = serve_https(start_daemon, home, "lab.example")
    assert aneprof.profile(EXAMPLE, url=daemon.url, ca_file=ca_file, **QUICK).url.startswith("https://")
    for url, trusted in [(daemon.url, None), (daemon.url, other_ca_file), (misnamed.url, other_ca_file)]:
        error = raised(aneprof.DaemonUnreachableError, aneprof.history, url=url, ca_file=trusted)
        assert ("is not trusted" in str(error), "ANEPROF_CA_FILE" in str(error)) == (True, True)
    assert "absent" in str(raised(aneprof.RequestError, aneprof.history, url=daemon.url, ca_file="absent"))
    monkeypatch.setenv("ANEPROF_CA_FILE", str(ca_file))
    assert len(aneprof.history(url=daemon.url).series) == 1

    monkeypatch.setenv("ANEPROF_DATA_DIR", str(misnamed.data))
    assert aneprof.history().series == ()
    shutil.copy(daemon.data / "public-key.pem", misnamed.data)
    assert "key" in str(raised(aneprof.DaemonUnreachableError, aneprof.history))


def test_https_to_a_daemon_without_it_is_explained(module_daemon):
    url = f"https://127.0.0.1:{module_daemon.port}"
    assert "does not speak HTTPS" in str(raised(aneprof.DaemonUnreachableError, aneprof.history, url=url))


def test_no_proxy_is_used_and_no_redirect_is_followed(relay, web, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, web.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (aneprof.history(url=relay.behind.url).series, web.requests) == ((), [])
    web.redirects["/v1/machine"] = f"{relay.url}/v1/machine"
    error = raised(aneprof.DaemonUnreachableError, aneprof.history, url=web.url, token="anp_secret")
    assert (f"redirects to {relay.url}" in str(error), relay.calls) == (True, [])


def test_an_unreachable_daemon_is_named_with_the_remedy(dead_address, web):
    message = str(raised(aneprof.DaemonUnreachableError, aneprof.profile, EXAMPLE))
    assert message == (
        f"No daemon answers at http://{dead_address}: Connection refused. "
        "Start aneprofd, or check url= and ANEPROF_URL."
    )
    for page in (b"<html>", b'{"ok": true}'):
        web.files["/v1/machine"] = page
        assert "is not an aneprofd" in str(
            raised(aneprof.DaemonUnreachableError, aneprof.history, url=web.url)
        )
    for url in (
        f"ftp://{dead_address}",
        "http://",
        "http://127.0.0.1:port",
        f"http://me:secret@{dead_address}",
    ):
        message = str(raised(aneprof.RequestError, aneprof.history, url=url))
        assert ("ANEPROF_URL" in message, "secret" in message) == (True, False)


def test_a_refused_token_is_explained_and_never_shown(daemon, relu):
    for token in (None, "anp_unknown", "anp_a\nanp_b", daemon.user("viewer", "read").token):
        message = str(raised(aneprof.TokenRefusedError, aneprof.profile, relu, url=daemon.url, token=token))
        assert ("ANEPROF_TOKEN" in message, str(token) in message) == (True, False)
    assert "submit" in message


def test_a_failed_job_carries_what_it_had_measured(faulty_daemon, worker, relu):
    worker.before("warm", "kill -SEGV $$")
    error = raised(aneprof.JobFailedError, aneprof.profile, relu, url=faulty_daemon.url, **QUICK)
    assert (error.code, "SIGSEGV" in str(error), error.result.url in str(error)) == (
        "worker_crashed",
        True,
        True,
    )
    measurement = error.result.measurements["cpu_only"]
    assert (measurement.status, measurement.predict_ms, measurement.cold_compile_ms > 0) == (
        "failed",
        None,
        True,
    )
    assert_shows(error.result, "did not succeed", "SIGSEGV")
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.result) == (str(error), error.result)


def test_a_call_waits_in_one_request_and_learns_that_its_job_was_canceled(relay, relu):
    with ThreadPoolExecutor() as pool, relay.behind.queue_held():
        call = pool.submit(raised, aneprof.JobFailedError, relay.client.compare, relu, relu)
        waiting = relay.await_call("GET", "/v1/jobs/")
        relay.behind.post(f"{waiting.path}/cancel")
        error = call.result()
    assert (waiting.headers["Prefer"], relay.sent("GET", "/v1/jobs/")) == ("wait=30", [waiting])
    assert (error.code, error.result.measurements) == ("canceled", {})
    assert_shows(error.result, "did not succeed")


def test_a_submission_whose_answer_is_lost_makes_one_job(relay, relu, monkeypatch):
    monkeypatch.delenv("ANEPROF_RETRY_S")
    relay.edit = lambda call, document: None if relay.sent("POST", "/v1/jobs") == [call] else document
    results = [relay.client.profile(relu, **QUICK) for _ in range(2)]
    lost, repeated, other = (call.headers["Idempotency-Key"] for call in relay.sent("POST", "/v1/jobs"))
    assert lost == repeated != other
    assert [job["id"] for job in relay.behind.jobs()] == [result.job_id for result in results]


def test_a_wait_outlasts_a_restart_of_the_local_daemon(faulty_daemon, worker, relu, monkeypatch):
    faulty_daemon.user("ci")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(faulty_daemon.data))
    monkeypatch.setenv("ANEPROF_RETRY_S", str(PATIENCE_S))
    os.mkfifo(worker.folder / "started")
    worker.before("cold", 'echo >"$folder/started"; exec sleep 1000')
    with ThreadPoolExecutor() as pool:
        call = pool.submit(aneprof.profile, relu, **QUICK)
        (worker.folder / "started").read_text()
        worker.behave()
        faulty_daemon.restart()
        result = call.result()
    assert (result.raw["attempt"], result.url.startswith(faulty_daemon.url)) == (2, True)


def test_an_owner_token_that_changed_under_a_request_is_read_again(relay, home, monkeypatch):
    relay.behind.user("ci")
    (home / "url").write_text(relay.url)
    (home / "owner-token").write_text("anp_before_the_crash")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(home))

    def write_the_new_token(call, document):
        if document.get("code") == "unauthorized":
            (home / "owner-token").write_text(relay.behind.token)
        return document

    relay.edit = write_the_new_token
    assert (aneprof.history().series, len(relay.sent("GET", "/v1/machine"))) == ((), 2)


def user_environment(url):
    return os.environ | {"ANEPROF_URL": url, "PYTHONPATH": str(ROOT / "clients/python/src")}


@pytest.mark.parametrize("moment", ["waiting", "submitting"])
def test_ctrl_c_cancels_the_job(relay, relu, moment):
    # A shell that runs the tests in the background has them ignore SIGINT.
    script = "import aneprof, signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{script}; aneprof.profile({str(relu)!r})"]

    def interrupt_the_submission(call, document):
        if moment == "waiting" or relay.sent("POST", "/v1/jobs") != [call]:
            return document
        user.send_signal(signal.SIGINT)
        user.wait(PATIENCE_S)
        return None

    relay.edit = interrupt_the_submission
    with relay.behind.queue_held():
        user = subprocess.Popen(command, env=user_environment(relay.url), stderr=subprocess.PIPE, text=True)
        if moment == "waiting":
            relay.await_call("GET", "/v1/jobs/")
            user.send_signal(signal.SIGINT)
        _, errors = user.communicate(timeout=PATIENCE_S)
    assert errors.endswith("KeyboardInterrupt\n")
    assert [job["state"] for job in relay.behind.jobs()] == ["canceled"]
