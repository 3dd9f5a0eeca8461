"""Real models, from the public test data."""

import csv
import re

import numpy as np
import pytest
from harness import QUICK_FLAGS, only_measurement
from sample_models.model_builders import saved_outputs, snr_db

pytestmark = pytest.mark.costly

TWINS = ["silero-v6", "silero-v6-256ms", "silero-int8", "silero-palette-4bit", "silero-pruned-int8"]
REFERENCES = [*TWINS, "basic-pitch", "dtln-aec-128-1", "sam2-prompt-encoder", "silero-encoder", "silero-stft"]


@pytest.fixture(scope="module")
def manifest(shared):
    with (shared / "models/MANIFEST.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["form"] != "tflite"]
    assert rows
    return [row | {"path": shared / "models" / row["path"]} for row in rows]


def test_every_model_is_described_with_its_op_count(module_daemon, manifest):
    for row in manifest:
        model = module_daemon.add_model(row["path"])
        assert model["inputs"], row
        assert model["outputs"], row
        assert model["runnable"] == (row["complete"] == "yes"), (row, model["problems"])
        if count := re.search(r"(\d+) non-const ops", row["traits"]):
            assert sum(model["op_counts"].values()) == int(count[1]), row
        assert model["inputs"][0]["name"] in module_daemon.cli("inspect", row["path"]).stdout


def test_every_complete_program_runs_on_inputs_that_aneprof_chose(module_daemon, manifest):
    for row in manifest:
        if row["complete"] == "yes" and "non-const ops" in row["traits"]:
            job = module_daemon.profile(row["path"], ops=True, accuracy=True)
            assert job["state"] == "succeeded", (row, job["error"])
            assert {warning["code"] for warning in only_measurement(job)["warnings"]} <= {
                "cold_not_slower"
            }, row


def test_a_model_that_only_core_ml_runs_says_so(module_daemon, manifest):
    for row in manifest:
        if row["form"] in ("mlmodel", "mlmodelc-espresso"):
            error = module_daemon.profile(row["path"])["error"]
            assert (error["code"], "on a Mac" in error["detail"]) == ("unsupported_model", True), row


@pytest.mark.parametrize("name", TWINS)
def test_a_package_and_its_compiled_twin_give_the_same_graph_and_outputs(module_daemon, shared, name):
    def facts(extension):
        (path,) = (shared / "models" / name).glob(f"*.{extension}")
        job = module_daemon.profile(path, ops=True, save_outputs=True)
        model = job["result"]["model"]
        return {
            "ops": [
                (operation["name"], operation["type"]) for operation in only_measurement(job)["operations"]
            ],
            "outputs": {name: values.tolist() for name, values in saved_outputs(module_daemon, job).items()},
        } | {
            key: model[key]
            for key in ("inputs", "precision", "compression", "parameter_count", "weight_bytes", "minimum_os")
        }

    assert facts("mlmodelc") == facts("mlpackage")


@pytest.mark.parametrize("name", REFERENCES)
def test_a_model_is_within_60_db_of_its_reference(module_daemon, shared, tmp_path, name):
    reference = shared / "references" / name
    inputs = [f"--input={file.stem}={file}" for file in (reference / "inputs").glob("*.npy")]
    module_daemon.cli("profile", shared / "models" / name, *inputs, "--save-outputs", tmp_path, *QUICK_FLAGS)

    expected_files = sorted((reference / "outputs").glob("*.npy"))
    assert [file.name for file in sorted(tmp_path.iterdir())] == [file.name for file in expected_files] != []
    for file in expected_files:
        ratio = snr_db(np.load(tmp_path / file.name), np.load(file))
        print(f"{name} {file.stem}: {ratio:.1f} dB")
        assert ratio >= 60


@pytest.mark.parametrize(
    ("folder", "roles"),
    [
        ("minilm", {"input_ids": ("indices", 30521), "attention_mask": ("mask", 1)}),
        ("distilbert-quant", {"input_ids": ("indices", 30521), "attention_mask": ("mask", 1)}),
        ("parakeet-eou-preprocessor", {"audio_length": ("length", 1)}),
        ("silero-v6", {}),
    ],
)
def test_the_roles_of_inputs_are_found_without_the_weights(module_daemon, shared, folder, roles):
    inputs = module_daemon.add_model(shared / "models" / folder)["inputs"]
    assert {
        one["name"]: (one["values"]["role"], one["values"]["high"]) for one in inputs if "values" in one
    } == roles


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("basic-pitch-onnx/nmp.onnx", {}),
        (
            "silero-onnx/silero_vad.onnx",
            {"shapes": {"input": [1, 576], "state": [2, 1, 128]}, "inputs": {"sr": {"constant": 16000}}},
        ),
    ],
)
def test_an_onnx_file_gets_times_for_its_own_ops(module_daemon, shared, file, options):
    job = module_daemon.profile(shared / "models" / file, ops=True, **options)
    operations = only_measurement(job)["operations"]
    assert sum(operation["cost_percent"] or 0 for operation in operations) == pytest.approx(100)
    assert any(operation["type"] == "Conv" and operation["time_ms"] for operation in operations)
