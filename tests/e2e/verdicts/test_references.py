"""Accuracy against the original: another model, expected outputs, or a Python function."""

import shlex

import aneprof
import coremltools as ct
import numpy as np
import pytest
import torch
from coremltools.converters.mil import Builder
from harness import QUICK, QUICK_FLAGS
from networks import compare, gate_of, run_layers, save_attention, save_layers, weights
from sample_models.mil_text import write

X = np.random.default_rng(5).normal(size=(12, 1, 16)).astype(np.float32)


def profile(daemon, model, *flags, status=0):
    return daemon.cli_json("job-list", "profile", model, *QUICK_FLAGS, "--no-cold", *flags, status=status)[
        "jobs"
    ][0]["result"]


def output_of(result):
    return result["measurements"][0]["accuracy"]["outputs"][0]


@pytest.fixture
def layers(tmp_path):
    return save_layers(tmp_path / "layers.onnx", weights(0))


@pytest.fixture
def dataset(tmp_path):
    for number, x in enumerate(X):
        (folder := tmp_path / f"samples/{number}").mkdir(parents=True)
        np.save(folder / "x.npy", x)
        np.save(folder / "y.npy", run_layers(weights(0), x))
    (tmp_path / "samples/README.md").write_text("Notes.")
    (tmp_path / "samples/0/.DS_Store").write_text("Finder's.")
    return tmp_path / "samples"


def test_compressed_weights_are_unchecked_without_a_reference(module_daemon, case):
    def accuracy(*flags, status):
        return gate_of(
            profile(module_daemon, case("palette-1bit"), "--min-snr=40", *flags, status=status), "accuracy"
        )

    assert "--reference" in accuracy(status=5)[1]
    assert accuracy("--reference=self", status=0)[0] == "passed"
    assert "cosine" in accuracy("--reference", case("good"), status=3)[1]


def test_a_reference_is_a_gate_even_without_a_least_snr(module_daemon, case):
    profile(module_daemon, case("palette-1bit"), "--reference", case("good"), status=3)
    result = profile(module_daemon, case("palette-8bit"), "--reference", case("good"))
    assert output_of(result)["snr_db"] == pytest.approx(33, abs=2)


def test_a_comparison_s_least_snr_is_against_its_base(module_daemon, case):
    result = compare(module_daemon, case("good"), case("palette-8bit"), "--min-snr=40", status=3)
    assert (gate_of(result)[0], gate_of(result, "accuracy")[0]) == ("passed", "failed")


def test_the_figures_are_those_that_numpy_gives(module_daemon, tmp_path, dataset):
    rough = [np.round(matrix * 8) / 8 for matrix in weights(0)]
    result = profile(
        module_daemon, save_layers(tmp_path / "rough.onnx", rough), "--dataset", dataset, "--min-snr=1"
    )
    actual, expected = (run_layers(matrices, X)[:, 0] for matrices in (rough, weights(0)))
    cosines = (actual * expected).sum(1) / np.linalg.norm(actual, axis=1) / np.linalg.norm(expected, axis=1)
    best = [np.argsort(-scores)[:, :5] for scores in (actual, expected)]
    figures = {
        "snr_db": 10 * np.log10(np.sum(expected**2) / np.sum((actual - expected) ** 2)),
        "cosine": cosines.min(),
        "max_abs_error": abs(actual - expected).max(),
        "top1_percent": 100 * np.mean(best[0][:, 0] == best[1][:, 0]),
        "top5_percent": 20 * np.mean([len(set(one) & set(other)) for one, other in zip(*best, strict=True)]),
    }
    assert {name: output_of(result)[name] for name in figures} == pytest.approx(figures, rel=1e-4)
    assert figures["top5_percent"] < 100

    again = module_daemon.cli_json("job-list", *shlex.split(result["reproduce"])[1:])["jobs"][0]["result"]
    assert output_of(again) == output_of(result)


def test_one_output_s_file_goes_with_the_inputs_that_were_given(module_daemon, layers, dataset):
    given = f"--input=x={dataset / '3/x.npy'}"
    assert (
        output_of(profile(module_daemon, layers, given, f"--reference=y={dataset / '3/y.npy'}"))["snr_db"]
        > 100
    )
    profile(module_daemon, layers, given, "--reference", dataset / "4/y.npy", status=3)
    refusal = module_daemon.cli("profile", layers, "--reference", dataset / "3/y.npy", status=2)
    assert 'Input "x" would be random' in refusal.stderr


@pytest.mark.parametrize(
    ("file", "values", "words"),
    [
        ("7/why.npy", X[0], "is not named after an input or output"),
        ("7/x.npy", X[:2], 'Sample "7": Input "x": The shape is [2, 1, 16]'),
        ("7.npz", None, "Unzip it"),
    ],
)
def test_a_mistake_in_a_dataset_is_named_before_anything_runs(
    module_daemon, layers, dataset, file, values, words
):
    np.savez(dataset / file, x=X) if values is None else np.save(dataset / file, values)
    assert words in module_daemon.cli("profile", layers, "--dataset", dataset, status=2).stderr


def test_expected_outputs_of_another_shape_are_not_comparable(module_daemon, layers, dataset):
    np.save(dataset / "7/y.npy", np.ones((4, 4)))
    result = profile(module_daemon, layers, "--reference", dataset, status=5)
    assert (output_of(result)["snr_db"], "not comparable" in gate_of(result, "accuracy")[1]) == (None, True)


def test_a_queued_job_keeps_its_reference_and_its_samples_through_a_clean_up(
    start_daemon, tmp_path, layers, dataset
):
    daemon = start_daemon()
    for file in dataset.glob("*/y.npy"):
        file.unlink()
    original = daemon.add_model(save_layers(tmp_path / "original.onnx", weights(0), prefix="o"))["id"]
    with daemon.queue_held():
        (job,) = daemon.cli_json(
            "job-list",
            "profile",
            layers,
            *QUICK_FLAGS,
            "--no-wait",
            "--dataset",
            dataset,
            "--reference",
            original,
        )["jobs"]
        daemon.delete(f"/v1/models/{original}").problem(409, "conflict")
        daemon.age_files()
        daemon.post("/v1/clean-up").json()
    assert daemon.wait(job["id"])["result"]["measurements"][0]["accuracy"]["samples"] == len(X)


class Layers(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.matrices = torch.nn.ParameterList(map(torch.tensor, weights(0)))
        self.dropout = torch.nn.Dropout(0.5)

    def forward(self, x):
        for matrix in self.matrices:
            x = torch.tanh(self.dropout(x) @ matrix)
        return x


def test_python_takes_a_module_a_function_or_samples(client, layers, dataset):
    module = Layers()
    for options in (
        {"reference": module},
        {"reference": module, "dataset": [{"x": torch.tensor(x)} for x in X]},
        {"reference": lambda x: {"y": run_layers(weights(0), x)}, "inputs": {"x": (-2, 2)}},
        {"reference": {"y": run_layers(weights(0), X[0])}, "inputs": {"x": X[0]}},
        {"dataset": dataset},
    ):
        result = aneprof.assert_passed(client.profile(layers, min_snr_db=90, **QUICK, **options))
        assert result.measurements["cpu_only"].accuracy.cosine["y"] == pytest.approx(1)
    assert module.dropout.training
    assert client.profile(layers, reference=lambda x: x, **QUICK).passed is False
    with pytest.raises(aneprof.RequestError, match="must return an array"):
        client.profile(layers, reference=lambda x: "words", **QUICK)


def test_a_function_s_samples_have_padded_masks(client, tmp_path):
    def attention(x, mask):
        scores = np.exp(x) * mask
        return scores / scores.sum()

    results = [
        client.profile(
            save_attention(tmp_path / f"{-penalty}.mlpackage", penalty), reference=attention, **QUICK
        )
        for penalty in (-1e4, -1.0)
    ]
    assert [result.passed for result in results] == [True, False]


@pytest.mark.parametrize(("factor", "status"), [(2, 0), (60_000, 3)])
def test_an_output_without_expected_values_is_held_against_the_model_in_float32(
    module_daemon, tmp_path, factor, status
):
    half = "tensor<fp16, [1, 16]>"
    steps = [f"{half} y = relu(x = x)", f"{half} tiny = real_div(x = x, y = fp16({factor}))"]
    steps += [
        f"{half} tinier = real_div(x = tiny, y = fp16({factor}))",
        f"{half} z = mul(x = tinier, y = fp16({factor}))",
    ]
    model = write(tmp_path / "two.mil", f"{half} x", steps, "y, z")
    np.save(tmp_path / "x.npy", X[0])
    np.save(tmp_path / "y.npy", np.maximum(X[0], 0))
    result = profile(
        module_daemon, model, f"--input=x={tmp_path}/x.npy", f"--reference=y={tmp_path}/y.npy", status=status
    )
    outputs = result["measurements"][0]["accuracy"]["outputs"]
    assert {one["name"]: one.get("against_itself") for one in outputs} == {"y": None, "z": True}
    assert '"z"' in gate_of(result, "accuracy")[1]


def test_a_check_holds_the_model_to_the_outputs_of_its_samples(module_daemon, tmp_path):
    half = "tensor<fp16, [1, 16]>"
    model = write(tmp_path / "relu.mil", f"{half} x", [f"{half} y = relu(x = x)"])
    (tmp_path / "samples").mkdir()
    np.save(tmp_path / "samples/x.npy", X[0])

    def codes(expected, *flags, status):
        np.save(tmp_path / "samples/y.npy", expected)
        check = module_daemon.cli_json(
            "model-check", "check", model, "--dataset", tmp_path / "samples", *flags, status=status
        )
        return [one["code"] for one in check["findings"] if one["severity"] == "error"]

    assert codes(np.maximum(X[0], 0), status=0) == []
    assert codes(X[0], status=3) == ["unexpected_output"]
    assert codes(X[0], "--graph-only", status=5) == []


def test_an_image_sample_that_was_saved_in_the_wrong_way_is_named(module_daemon, tmp_path):
    @Builder.program(input_specs=[Builder.TensorSpec((1, 3, 4, 4))])
    def program(picture):
        return Builder.relu(x=picture, name="y")

    model, samples = tmp_path / "picture.mlpackage", tmp_path / "samples"
    ct.convert(program, inputs=[ct.ImageType("picture", (1, 3, 4, 4))], skip_model_load=True).save(model)
    pixels = np.linspace(0, 255, 48, dtype=np.float32).reshape(1, 3, 4, 4)
    samples.mkdir()
    np.save(samples / "y.npy", pixels)
    (samples / "picture.png").touch()

    def run(status):
        return module_daemon.cli(
            "profile", model, *QUICK_FLAGS, "--dataset", samples, "--max-size-bytes=1.5MB", status=status
        )

    assert "is not an .npy file" in run(2).stderr
    np.save(samples / "picture.npy", pixels / 255)
    assert "takes pixels from 0 to 255, but its largest value is 1." in run(2).stderr
    np.save(samples / "picture.npy", pixels)
    assert "Every gate passed: max_size_bytes, accuracy." in run(0).stdout
