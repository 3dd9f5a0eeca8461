"""What differs between two models, without running either."""

import shutil

import aneprof
import coremltools as ct
import numpy as np
import pytest
from coremltools.converters.mil import Builder
from coremltools.optimize import coreml as optimize
from networks import save_layers, weights
from sample_models.coreml_models import convert, multifunction, pipeline, save
from team import copy_model


def diff(daemon, base, candidate):
    return daemon.cli_json("model-diff", "diff", base, candidate)


def changes_of(document):
    return [(op["change"], op["type"], op.get("detail")) for op in document["ops"]]


@pytest.mark.parametrize(
    ("name", "graph", "weights_are", "words"),
    [
        ("reconverted", "same", "same", "The graph and the weights are the same."),
        ("retrained", "same", "changed", "The graph is the same, and the weights changed."),
        ("wrong-activation", "changed", "same", "(3 ops changed: relu became abs)"),
        ("slow", "changed", "changed", "(32 ops added: conv, relu)"),
        ("float32", "same", "same", "The precision went from float16 to float32."),
        ("palette-8bit", "same", "recompressed", "from none to palettized 8-bit."),
        ("palette-1bit", "same", "recompressed", "the weights were only compressed differently."),
        (
            "renamed-output-ios18",
            "same",
            "same",
            'The output "y" was renamed to "scores". The minimum OS went',
        ),
    ],
)
def test_each_variant_is_told_for_what_it_is(module_daemon, case, name, graph, weights_are, words):
    found = diff(module_daemon, case("good"), case(name))
    assert (found["graph"], found["weights"]) == (graph, weights_are)
    assert words in found["summary"]


def test_the_route_python_and_the_text_agree(module_daemon, case):
    base, candidate = (module_daemon.add_model(case(name))["id"] for name in ("good", "float32"))
    found = module_daemon.get(f"/v1/models/{candidate}/diff?base={base}").json()
    assert (found["predicted"]["base_ane_percent"] > 90, found["predicted"]["ane_percent"]) == (True, 0)
    assert {(op["from"], op["to"]) for op in found["predicted"]["moved_ops"]} == {("ane", "cpu")}
    assert found["predicted"]["slower_ops"][0]["type"] == "conv"
    assert aneprof.diff(base, candidate, url=module_daemon.url).summary == found["summary"]
    text = module_daemon.get(f"/v1/models/{candidate}/diff?base={base}&format=text").body.decode()
    assert text.splitlines()[1].strip() == found["summary"]
    module_daemon.get(f"/v1/models/{candidate}/diff").problem(400, "invalid_request")
    module_daemon.get(f"/v1/models/{candidate}/diff?base={base}&function=other").problem(422, "invalid_input")


def test_ops_are_matched_by_structure_when_all_names_and_weights_are_new(module_daemon, tmp_path):
    activations = ["Tanh"] * 60
    base = save_layers(tmp_path / "base.onnx", weights(0, 60), activations)
    activations[20] = activations[40] = "Relu"
    activations.insert(30, "Sigmoid")
    found = diff(
        module_daemon, base, save_layers(tmp_path / "new.onnx", weights(1, 61), activations, prefix="var_")
    )
    counts = found["op_counts"]
    assert counts["added"] - counts["removed"] == 2
    assert counts["same"] >= 116
    assert {"Relu", "Sigmoid"} <= {op["type"] for op in found["ops"]}


def test_with_the_same_weights_the_edit_is_found_exactly(module_daemon, tmp_path):
    matrices = weights(0, 9)
    base = save_layers(tmp_path / "base.onnx", matrices)
    found = diff(
        module_daemon, base, save_layers(tmp_path / "cut.onnx", matrices[:4] + matrices[5:], prefix="n")
    )
    assert (sorted(changes_of(found)), found["weights"]) == (
        [("removed", "MatMul", None), ("removed", "Tanh", None)],
        "same",
    )


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (lambda matrix: matrix.T.copy(), "same"),
        (lambda matrix: matrix.astype(np.float16).astype(np.float32), "same"),
        (lambda matrix: np.round(matrix * 4) / 4, "recompressed"),
        (lambda matrix: np.where(abs(matrix) < 0.2, 0, matrix), "recompressed"),
        (lambda matrix: matrix + weights(1)[0] / 20, "changed"),
    ],
    ids=["transposed", "rounded", "quantized", "pruned", "trained further"],
)
def test_only_training_counts_as_a_change_of_weights(module_daemon, tmp_path, edit, expected):
    base = save_layers(tmp_path / "base.onnx", weights(0))
    edited = save_layers(tmp_path / "edited.onnx", [edit(matrix) for matrix in weights(0)])
    assert diff(module_daemon, base, edited)["weights"] == expected


def test_a_retrained_model_is_told_from_a_recompressed_one_through_the_compression(
    module_daemon, case, tmp_path
):
    def palettized(name, bits):
        model = ct.models.MLModel(
            str(copy_model(case(name), tmp_path / f"{name}.mlpackage")), skip_model_load=True
        )
        config = optimize.OptimizationConfig(optimize.OpPalettizerConfig(mode="uniform", nbits=bits))
        return save(optimize.palettize_weights(model, config), tmp_path / f"{name}-{bits}.mlpackage")

    retrained = palettized("retrained", 8)
    assert diff(module_daemon, case("good"), retrained)["weights"] == "changed"
    assert diff(module_daemon, case("palette-8bit"), retrained)["weights"] == "changed"
    found = diff(module_daemon, case("palette-8bit"), palettized("good", 2))
    assert (found["weights"], found["weight_differences"][0]["storage"]) == (
        "recompressed",
        "palettized 2-bit",
    )


def test_without_its_weights_a_model_s_graph_is_still_compared(module_daemon, case, tmp_path):
    bare = copy_model(case("wrong-activation"), tmp_path / "bare.mlpackage")
    shutil.rmtree(bare / "Data/com.apple.CoreML/weights")
    found = diff(module_daemon, case("good"), bare)
    assert (changes_of(found), found["weights"]) == ([("changed", "abs", "relu became abs")] * 3, "unknown")
    assert "weight.bin is missing" in found["notes"][0]


def test_functions_pipelines_and_formats_are_compared_as_far_as_they_can_be(module_daemon, tmp_path):
    several, stages = multifunction(tmp_path), pipeline(tmp_path)
    found = diff(module_daemon, several, tmp_path / "prefill.mlpackage")
    assert ("decode", "removed", True) in [
        (one["name"], one["change"], one["is_breaking"]) for one in found["interface"]
    ]
    assert ("removed", "tanh", None) in changes_of(found)
    assert diff(module_daemon, stages, stages)["op_counts"]["same"] > 0
    other = diff(module_daemon, stages, save_layers(tmp_path / "layers.onnx", weights(0)))
    assert (other["graph"], other["weights"], "op_counts" in other) == ("unknown", "unknown", False)


def test_a_permutation_is_the_same_from_either_end(module_daemon, tmp_path):
    def transposing(*perm):
        model = convert(
            lambda x: Builder.transpose(x=x, perm=perm, name="y"),
            Builder.TensorSpec((2, 2, 2)),
            pass_pipeline=ct.PassPipeline.EMPTY,
        )
        return save(model, tmp_path / f"{perm}.mlpackage")

    base = transposing(0, 2, 1)
    assert diff(module_daemon, base, transposing(0, -1, -2))["graph"] == "same"
    assert (
        "perm went from [0, 2, 1] to [2, 0, 1]" in diff(module_daemon, base, transposing(-1, 0, 1))["summary"]
    )
