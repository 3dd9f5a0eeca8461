import numpy as np
import pytest
from harness import QUICK_FLAGS, only_measurement
from model_builders import npy_bytes, save_package, saved_outputs
from op_cases import CASES, INPUTS, Input

REFERENCE_MODELS = ["silero-v6", "silero-v6-256ms", "silero-stft", "basic-pitch", "silero-encoder"]


def build_every_case(builder, **inputs):
    def resolve(argument):
        if isinstance(argument, list):
            return [resolve(item) for item in argument]
        return inputs[argument.name] if isinstance(argument, Input) else argument

    for number, case in enumerate(CASES):
        results = getattr(builder, case.op)(
            **{name: resolve(value) for name, value in case.arguments.items()}
        )
        for index, result in enumerate(results if len(case.expected) > 1 else [results]):
            yield builder.identity(x=result, name=f"case_{number}_{index}")


@pytest.fixture(scope="module")
def every_case(module_daemon, tmp_path_factory):
    """One model holds all the cases, since converting a model takes far longer than running it."""
    path = tmp_path_factory.mktemp("ops") / "ops.mlpackage"
    save_package(path, build_every_case, **{name: values.shape for name, values in INPUTS.items()})
    inputs = {name: {"blob": module_daemon.put_blob(npy_bytes(values))} for name, values in INPUTS.items()}
    job = module_daemon.profile(path, inputs=inputs, save_outputs=True)
    return saved_outputs(module_daemon, job), job["result"]["model"]["op_counts"]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[case.op for case in CASES])
def test_an_op_gives_what_numpy_gives(every_case, number):
    outputs, op_counts = every_case
    assert CASES[number].op in op_counts
    for index, expected in enumerate(CASES[number].expected):
        actual = outputs[f"case_{number}_{index}"]
        assert actual.shape == expected.shape
        np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


def test_every_op_that_cannot_be_lowered_is_listed_at_once(module_daemon, tmp_path):
    def build(builder, x):
        first = builder.band_part(x=x, lower=0, upper=0, name="diagonal")
        second = builder.band_part(x=builder.relu(x=first), lower=1, upper=0)
        yield builder.sliding_windows(x=second, axis=1, size=2, name="windows")

    job = module_daemon.profile(save_package(tmp_path / "odd.mlpackage", build, x=(4, 4)))
    assert (job["state"], job["error"]["code"]) == ("failed", "unsupported_ops")
    assert 'band_part (2 ops, first "diagonal"); sliding_windows ("windows")' in job["error"]["detail"]


@pytest.mark.parametrize("name", REFERENCE_MODELS)
def test_a_public_model_is_within_60_db_of_its_reference(module_daemon, shared, tmp_path, name):
    reference = shared / "references" / name
    inputs = [f"--input={file.stem}={file}" for file in (reference / "inputs").glob("*.npy")]
    module_daemon.cli("profile", shared / "models" / name, *inputs, "--save-outputs", tmp_path, *QUICK_FLAGS)

    expected_files = sorted((reference / "outputs").glob("*.npy"))
    assert [file.name for file in sorted(tmp_path.iterdir())] == [file.name for file in expected_files] != []
    for file in expected_files:
        expected, actual = np.load(file).astype(np.float64), np.load(tmp_path / file.name)
        assert actual.shape == expected.shape
        with np.errstate(divide="ignore"):
            snr_db = 10 * np.log10(np.sum(expected**2) / np.sum((actual - expected) ** 2))
        print(f"{name} {file.stem}: {snr_db:.1f} dB")
        assert snr_db >= 60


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
def test_a_public_onnx_file_gets_times_for_its_own_ops(module_daemon, shared, file, options):
    job = module_daemon.profile(shared / "models" / file, ops=True, **options)
    operations = only_measurement(job)["operations"]
    assert sum(operation["cost_percent"] or 0 for operation in operations) == pytest.approx(100)
    assert any(operation["type"] == "Conv" and operation["time_ms"] for operation in operations)
