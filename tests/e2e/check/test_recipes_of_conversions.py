"""The recipes that choose the options of ct.convert, or call a utility of coremltools."""

import coremltools as ct
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from coremltools.converters.mil import Builder
from coremltools.converters.mil.frontend.torch.torch_op_registry import _TORCH_OPS_REGISTRY
from programs import Model, pipeline, suppression
from recipe_book import convert, recipe
from recipe_cases import frozen, normal
from recipe_trial import Trial, assert_alike
from torch import nn

LAYER = frozen(nn.Linear(8, 4))
X = normal(2, 8)


@pytest.fixture
def trial(module_daemon, tmp_path):
    return Trial(module_daemon, tmp_path)


def edited(model, spec):
    return ct.models.MLModel(spec, weights_dir=model.weights_dir, skip_model_load=True)


def test_a_model_is_converted_for_the_oldest_system(trial):
    def attend(x):
        return F.scaled_dot_product_attention(x, x, x)

    x, old_system = normal(1, 2, 4, 8), ("--os", "ios17")
    cured = convert(attend, [x], **recipe("deployment_target").target_options(17))

    found = trial.answered_by("deployment_target", convert(attend, [x]), *old_system)
    assert found == {"opset_newer_than_system"}
    trial.assert_cured(cured, [x], [attend(x)], *old_system)


def test_a_model_with_no_inputs_is_converted_for_ios_18(trial):
    def constant(ios):
        options = recipe("deployment_target").target_options(ios)
        program = Builder.program([], opset_version=options["minimum_deployment_target"])
        return ct.convert(program(lambda: Builder.random_uniform(shape=[2, 8])), **options)

    assert trial.answered_by("deployment_target", constant(17)) == {"no_inputs_before_ios18"}
    assert trial.findings(constant(18)) == set()


def test_the_builder_writes_the_defaults_of_the_target(trial):
    def rows(x):
        return Builder.gather(x=x, indices=[1, 0, 1])

    specs = [Builder.TensorSpec(X.shape)]
    plain = ct.convert(Builder.program(specs)(rows), minimum_deployment_target=ct.target.iOS17)
    cured = recipe("builder_opset").convert_mil(rows, specs, ct.target.iOS17)

    assert trial.answered_by("builder_opset", plain) == {"default_left_out"}
    trial.assert_cured(cured, [X], [X[[1, 0, 1]]])


def test_features_are_named_in_the_conversion(trial):
    cured = convert(LAYER, [X], **recipe("named_features").named_options({"mel": X.shape}, ["scores"]))
    spec = cured.get_spec()
    assert [one.name for one in (*spec.description.input, *spec.description.output)] == ["mel", "scores"]
    spec.description.output[0].name = "class scores"

    found = trial.answered_by("named_features", edited(cured, spec))
    assert found == {"description_disagrees_with_program", "name_not_identifier"}
    trial.assert_cured(cured, [X], [LAYER(X)])


@pytest.mark.parametrize("name", ["mel", "a.b", "1st"])
def test_a_name_that_repeats_or_is_no_identifier_is_refused(name):
    with pytest.raises(ValueError, match="identifiers"):
        recipe("named_features").named_options({"mel": X.shape}, [name])


def test_a_reshape_follows_a_flexible_length(trial):
    def plain(x):
        return x.reshape(1, int(x.shape[1]), 2, 4).transpose(1, 2)

    x, longer, split_heads = normal(1, 4, 8), normal(1, 6, 8), recipe("flexible_reshape").split_heads
    inputs = [recipe("bounded_range").ranged("x", x, 1, 16)]
    before = convert(plain, [x], inputs=inputs)

    assert trial.answered_by("flexible_reshape", before) == {"shape_fixed_under_flexible_input"}
    assert trial.answered_by("flexible_reshape", before, "--shape", "x=1,6,8") == {"shapes_do_not_fit"}
    trial.assert_cured(convert(lambda x: split_heads(x, 2, 4), [x], inputs=inputs), [longer], [plain(longer)])


def test_a_range_has_both_bounds(trial):
    def halve(x):
        return x[:, :4].relu()

    def with_range(size):
        return convert(halve, [X], inputs=[ct.TensorType("x", (size, 8), np.float16)])

    cured = convert(halve, [X], inputs=[recipe("bounded_range").ranged("x", X, 0, 16)])
    unbounded, too_short = cured.get_spec(), cured.get_spec()
    unbounded.description.input[0].type.multiArrayType.shapeRange.sizeRanges[0].upperBound = -1
    too_short.description.input[0].type.multiArrayType.shapeRange.sizeRanges[0].lowerBound = 4

    assert trial.answered_by("bounded_range", with_range(ct.RangeDim(0, 16))) == {
        "slice_under_range_from_zero"
    }
    assert trial.answered_by("bounded_range", edited(cured, unbounded)) == {"unbounded_input"}
    assert trial.answered_by("bounded_range", edited(cured, too_short)) == {"default_shape_not_allowed"}
    trial.assert_cured(cured, [X], [halve(X)])


def test_enumerated_shapes_come_in_pairs(trial):
    def both(a, b):
        return a.relu(), b.relu()

    listed = ct.TensorType("a", ct.EnumeratedShapes([(2, 8), (4, 8)]), np.float16)
    mixed = convert(both, [X, X], inputs=[listed, ct.TensorType("b", (ct.RangeDim(2, 4), 8), np.float16)])
    samples = [{"a": normal(rows, 8), "b": normal(rows, 8)} for rows in (2, 4)]
    cured = convert(both, [X, X], inputs=recipe("paired_shapes").enumerated_inputs(samples))
    unpaired = cured.get_spec()
    unpaired.description.input[1].type.multiArrayType.enumeratedShapes.shapes.add(shape=[6, 8])

    assert trial.answered_by("paired_shapes", mixed) == {"enumerated_and_range_inputs"}
    assert trial.answered_by("paired_shapes", edited(cured, unpaired)) == {"enumerated_inputs_disagree"}
    trial.assert_cured(cured, list(samples[1].values()), both(**samples[1]))


def test_a_scalar_is_passed_with_one_axis(trial):
    gain = torch.tensor([3.0])
    inputs = [ct.TensorType("x", X.shape), recipe("scalar_input").scalar_input("gain")]

    trial.assert_cured(convert(torch.mul, [X, gain], inputs=inputs), [X, gain], [X * 3])


def test_one_input_stays_required(trial):
    zeros = np.zeros(X.shape, np.float32)
    all_optional = [ct.TensorType(name, X.shape, default_value=zeros) for name in ("x", "offset")]
    inputs = recipe("required_input").inputs_with_defaults("x", X.shape, {"offset": zeros})
    plain, cured = (convert(torch.add, [X, X + 1], inputs=one) for one in (all_optional, inputs))

    assert trial.answered_by("required_input", plain) == {"optional_feature_misused"}
    trial.assert_cured(cured, [X, X + 1], [X + X + 1])


def test_a_classifier_has_one_label_for_each_score(trial):
    x, text, classifier_config = X[:1], "ant\nbee\ncat\ndog\n", recipe("classifier_labels").classifier_config
    config = classifier_config(text, LAYER(x))

    assert config.class_labels == ["ant", "bee", "cat", "dog"]
    with pytest.raises(ValueError, match="number of classes"):
        convert(LAYER, [x], classifier_config=ct.ClassifierConfig(text.split("\n")))
    assert trial.findings(convert(LAYER, [x], classifier_config=config)) == set()
    with pytest.raises(ValueError, match="5 labels for 4 scores"):
        classifier_config(text + "eel", LAYER(x))


def test_a_classifier_has_a_fixed_batch(trial):
    x, config = X[:1], ct.ClassifierConfig(["ant", "bee", "cat", "dog"])
    flexible = [ct.TensorType("x", (ct.RangeDim(1, 4), 8), np.float16)]
    plain, cured = (
        convert(LAYER, [x], inputs=inputs, classifier_config=config)
        for inputs in (flexible, recipe("fixed_shapes").fixed_inputs({"x": x}))
    )

    assert "classifier_scores_not_static" in trial.answered_by("fixed_shapes", plain)
    assert trial.findings(cured) == set()


def test_a_norm_with_a_gain_for_each_column_is_not_fused(trial):
    x, gain, shift = normal(1, 2, 4, 6), normal(1, 1, 1, 6), normal(1, 1, 1, 6)

    def norm(x):
        squares = (x * x).sum((2, 3), keepdim=True) * (1 / 24)
        mean = x.sum((2, 3), keepdim=True) * (1 / 24)
        variance = squares - mean * mean
        scale = torch.rsqrt(variance + 1e-5) * gain
        return x * scale + (shift - mean * scale)

    inputs = [ct.TensorType("x", x.shape, np.float32)]
    passes = recipe("no_norm_fusion").passes_without_norm_fusion()

    assert trial.answered_by("no_norm_fusion", convert(norm, [x], inputs=inputs)) == {"norm_parameter_length"}
    trial.assert_cured(convert(norm, [x], inputs=inputs, pass_pipeline=passes), [x], [norm(x)])


def test_indices_over_65535_stay_in_int32(trial):
    def best(x):
        return x.topk(2).indices

    x = torch.zeros(1, 70000).index_put((torch.tensor(0), torch.tensor([69000, 5])), torch.tensor([2.0, 1]))
    cured = convert(best, [x], pass_pipeline=recipe("no_int16_casts").passes_without_int16_casts())

    assert trial.answered_by("no_int16_casts", convert(best, [x])) == {"topk_index_wraps"}
    assert trial.findings(cured) == set()
    assert trial.outputs(cured, [x])[0].tolist() == [[69000, 5]]


def test_negative_integers_stay_in_int32(trial):
    # The converter narrows the second gather's values to the type that it chose for the first one's indices.
    def pick(x, counts):
        return x.index_select(1, torch.tensor([1, 0])), counts.index_select(0, torch.tensor([2, 0]))

    inputs = [X, torch.tensor([-3, 1, 70000])]
    cured = convert(pick, inputs, pass_pipeline=recipe("no_int16_casts").passes_without_int16_casts())

    assert trial.answered_by("no_int16_casts", convert(pick, inputs)) == {"signed_values_as_uint16"}
    assert trial.findings(cured) == set()
    assert trial.outputs(cured, inputs)[1].tolist() == [70000, -3]


def test_an_unknown_op_is_composed_of_known_ones(trial, monkeypatch):
    # The converter's table of ops is global, so the recipe gets a copy.
    monkeypatch.setattr(
        _TORCH_OPS_REGISTRY, "name_to_func_mapping", {**_TORCH_OPS_REGISTRY.name_to_func_mapping}
    )
    inputs = [X, X + 1]
    with pytest.raises(NotImplementedError, match="hypot"):
        convert(torch.hypot, inputs)

    recipe("composite_op").register_hypot()

    trial.assert_cured(convert(torch.hypot, inputs), inputs, [torch.hypot(*inputs)])


def test_a_stage_takes_what_the_stage_before_it_gives(trial):
    hidden = LAYER(X)
    first = convert(LAYER, [X], outputs=[ct.TensorType("hidden", dtype=np.float16)])
    plain, cured = (
        ct.utils.make_pipeline(first, convert(torch.tanh, [hidden], inputs=inputs))
        for inputs in (
            [ct.TensorType("hidden", hidden.shape, np.float32)],
            recipe("matching_stages").inputs_from(first),
        )
    )

    assert trial.answered_by("matching_stages", plain) == {"pipeline_stage_mismatch"}
    trial.assert_cured(cured, [X], [hidden.tanh()])


def test_a_detector_suits_its_suppression_stage(trial):
    pad_classes = recipe("padded_classes").pad_classes
    wide = recipe("float32_outputs").float32_outputs(["scores", "boxes"])
    narrow = [ct.TensorType(name, dtype=np.float16) for name in ("scores", "boxes")]

    def detect(x):
        return x[:, :3].sigmoid(), x[:, 4:].relu()

    def padded(x):
        scores, boxes = detect(x)
        return pad_classes(scores), boxes

    def with_suppression(network, outputs, classes, dtype):
        detector = Model(convert(network, [X], outputs=outputs).get_spec())
        stages = pipeline(detector, suppression(2, classes, dtype))
        return ct.models.MLModel(stages.spec, skip_model_load=True)

    unpadded, in_half = (
        with_suppression(detect, wide, 3, "float32"),
        with_suppression(padded, narrow, 80, "float16"),
    )
    scores, boxes = detect(X)

    assert trial.answered_by("padded_classes", unpadded) == {"suppression_class_count"}
    assert trial.answered_by("float32_outputs", in_half) == {"suppression_stage_type"}
    assert trial.findings(with_suppression(padded, wide, 80, "float32")) == set()
    trial.assert_cured(
        convert(padded, [X], outputs=wide), [X], [torch.cat([scores, torch.zeros(2, 77)], 1), boxes]
    )


def test_a_deep_chain_is_split_in_two(trial, tmp_path):
    convs = [nn.Conv1d(4, 4, 1, bias=False).requires_grad_(False) for _ in range(388)]
    for conv in convs:
        conv.weight.copy_(torch.linalg.qr(normal(4, 4)).Q[..., None])
    network, x, new_chip = nn.Sequential(*convs), normal(1, 4, 8), ("--chip", "m6")
    whole = convert(network, [x])

    recipe("bisected_model").split_in_two(str(trial.path_of(whole)), str(tmp_path / "halves"))

    assert trial.answered_by("bisected_model", whole, *new_chip) == {"deep_conv_chain"}
    values = [x]
    for path in sorted((tmp_path / "halves").iterdir()):
        half = ct.models.MLModel(str(path), skip_model_load=True)
        assert trial.findings(half, *new_chip) == set()
        values = trial.outputs(half, values)
    assert_alike(values[0], network(x))
