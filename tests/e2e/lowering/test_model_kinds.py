"""Each kind of ML Program, described and run by the onnxruntime engine."""

import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder
from coremltools.optimize import coreml as optimize
from harness import only_measurement
from op_cases.images import surviving_boxes
from sample_models import coreml_models, mil_text
from sample_models.model_builders import run_on, snr_db

random = np.random.default_rng(0)


def test_a_state_is_carried_from_one_prediction_to_the_next(module_daemon, tmp_path):
    path = coreml_models.stateful(tmp_path)
    model = module_daemon.add_model(path)
    assert [(state["name"], state["dtype"], state["shape"]) for state in model["states"]] == [
        ("total", "float16", [1, 4])
    ]
    assert {"read_state", "write_state"} <= set(model["op_counts"])
    for iterations in (2, 5):
        # The first prediction is made before the timed ones.
        outputs = run_on(module_daemon, path, {"x": np.float16([[1, 2, 3, 4]])}, iterations=iterations)
        assert (outputs["y"] / (1 + iterations)).tolist() == [[1, 2, 3, 4]]


def test_each_function_is_described_and_can_be_chosen(module_daemon, tmp_path):
    path = coreml_models.multifunction(tmp_path)
    model = module_daemon.add_model(path)
    assert model["default_function"] == "prefill"
    assert {one["name"]: one["inputs"][0]["name"] for one in model["functions"]} == {
        "prefill": "x",
        "decode": "token",
    }
    assert run_on(module_daemon, path, {"x": np.full((1, 8), 2)})["y"].sum() == 16
    assert run_on(module_daemon, path, {"token": [[0.5]]}, function="decode")["next"] == pytest.approx(
        np.tanh(0.5)
    )


@pytest.mark.parametrize(("layout", "channels"), [("RGB", 3), ("BGR", 3), ("G", 1), ("G_FLOAT16", 1)])
def test_an_image_goes_in_and_comes_out(module_daemon, tmp_path, layout, channels):
    pixels = random.integers(0, 256, (1, channels, 3, 5), np.uint8)
    assert (
        run_on(module_daemon, coreml_models.image(tmp_path, layout), {"x": pixels})["y"].tolist()
        == pixels.tolist()
    )


@pytest.mark.parametrize(("labels", "best"), [(["cat", "dog", "eel"], 1), ([10, 20, 30], 20)])
def test_a_classifier_gives_its_label_and_its_probabilities(module_daemon, tmp_path, labels, best):
    outputs = run_on(
        module_daemon, coreml_models.classifier(tmp_path, labels), {"x": np.log([[0.2, 0.7, 0.1]])}
    )
    assert outputs["classLabel"] == best
    assert outputs["classLabel_probs"] == pytest.approx([0.2, 0.7, 0.1], rel=1e-5)


def test_a_pipeline_joins_its_stages(module_daemon, tmp_path):
    path = coreml_models.pipeline(tmp_path)
    assert run_on(module_daemon, path, {"x": [[-1, 0, 0.5, 1]]})["z"][0] == pytest.approx(
        np.tanh([0, 0, 0.5, 1])
    )
    operations = only_measurement(module_daemon.profile(path, ops=True))["operations"]
    assert [(one["stage"], one["type"]) for one in operations] == [("model0", "relu"), ("model1", "tanh")]


def test_a_compiled_pipeline_joins_its_folders(module_daemon, tmp_path):
    vector = "tensor<fp32, [1, 4]>"
    mil_text.scaling(tmp_path / "chain.mlmodelc/model0")
    mil_text.write(
        tmp_path / "chain.mlmodelc/model1/model.mil", f"{vector} y", [f"{vector} z = square(x = y)"], "z"
    )
    assert run_on(module_daemon, tmp_path / "chain.mlmodelc", {"x": np.ones((1, 4))})["z"].tolist() == [
        [1, 4, 9, 16]
    ]


@pytest.mark.parametrize(
    "thresholds", [{}, {"iouThreshold": 0.6, "confidenceThreshold": 0.25}, {"confidenceThreshold": 2}]
)
def test_a_detector_s_boxes_are_suppressed(module_daemon, tmp_path, thresholds):
    x = np.random.default_rng(1).uniform([0.2] * 4 + [0] * 2, [0.6] * 4 + [1] * 2, (12, 6)).astype(np.float32)
    outputs = run_on(module_daemon, coreml_models.detector(tmp_path), {"x": x} | thresholds)
    used = {"iouThreshold": 0.25, "confidenceThreshold": 0.5} | thresholds
    kept = surviving_boxes(x[:, :4], x[:, 4:], *used.values(), per_class=True)
    assert len(kept) < len(x)
    assert np.hstack([outputs["coordinates"], outputs["confidence"]]).tolist() == x[kept].tolist()


def test_inline_values_in_text_are_read_exactly(module_daemon, tmp_path):
    statements = [
        "tensor<fp16, [2, 2]> half = const()[val = tensor<fp16, [2, 2]>([[0x1p-24, -0x3p+0], [inf, -inf]])]",
        "tensor<bool, [2]> input = const()[val = tensor<bool, [2]>([true, false])]",
        'tensor<fp32, [2, 2]> cast = cast(dtype = tensor<string, []>("fp32"), x = half)',
        "tensor<fp32, [2, 2]> mul = select(a = cast, b = x, cond = input)",
        "tensor<fp32, [1, 2]> y, tensor<fp32, [1, 2]> z = split(axis = int32(0), x = mul)",
    ]
    path = mil_text.write(tmp_path / "a.mil", "tensor<fp32, [1]> x", statements, "y, z, half")
    outputs = {name: values.tolist() for name, values in run_on(module_daemon, path, {"x": [7]}).items()}
    assert outputs == {"y": [[2**-24, 7]], "z": [[np.inf, 7]], "half": [[2**-24, -3], [np.inf, -np.inf]]}


@pytest.mark.parametrize(
    ("compress", "config", "compression"),
    [
        (
            optimize.palettize_weights,
            optimize.OpPalettizerConfig(mode="uniform", nbits=3),
            ["palettized 3-bit"],
        ),
        (
            optimize.linear_quantize_weights,
            optimize.OpLinearQuantizerConfig(dtype="int4", granularity="per_block", block_size=16),
            ["quantized 4-bit"],
        ),
        (optimize.prune_weights, optimize.OpMagnitudePrunerConfig(target_sparsity=0.75), ["sparse"]),
    ],
)
def test_a_compressed_model_is_described_and_equals_its_decompressed_form(
    module_daemon, tmp_path, compress, config, compression
):
    weight, x = random.standard_normal((96, 64), np.float32), random.standard_normal((1, 64), np.float32)
    model = coreml_models.convert(
        lambda x: Builder.linear(x=x, weight=weight, name="y"),
        Builder.TensorSpec((1, 64)),
        compute_precision=ct.precision.FLOAT32,
    )
    model.author, model.license, model.short_description = "A lab", "MIT", "One layer"
    small = compress(model, optimize.OptimizationConfig(global_config=config))
    path = coreml_models.save(small, tmp_path / "small.mlpackage")
    described = module_daemon.add_model(path)
    assert (described["compression"], described["parameter_count"]) == (compression, 96 * 64 + 96)
    assert described["weight_bytes"] < weight.nbytes / 3
    assert described["minimum_os"] == {"ios": "18.0", "macos": "15.0"}
    metadata = {
        "author": "A lab",
        "license": "MIT",
        "description": "One layer",
        "coremltools_version": ct.__version__,
    }
    assert metadata.items() <= described["metadata"].items()
    dense = coreml_models.save(optimize.decompress_weights(small), tmp_path / "dense.mlpackage")
    assert snr_db(*(run_on(module_daemon, one, {"x": x})["y"] for one in (path, dense))) > 100
