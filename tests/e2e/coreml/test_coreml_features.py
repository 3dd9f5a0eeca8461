"""Every kind of model and of value, between the coreml engine and the test double."""

import numpy as np
import pytest
from harness import only_measurement
from sample_models import coreml_models
from sample_models.model_builders import npy_bytes, saved_outputs
from stand_ins.coreml_double import ON_ANE, ON_CPU, warnings_of

ARRAY_TYPES = {"float16": 65552, "float32": 65568, "float64": 65600, "int8": 131080, "int32": 131104}
KINDS = [
    coreml_models.image,
    coreml_models.stateful,
    coreml_models.multifunction,
    coreml_models.enumerated,
    coreml_models.pipeline,
]


def ramp(*shape):
    """What the double puts in each output."""
    return (np.arange(np.prod(shape)) % 100).reshape(shape)


def run_on(mac, double, model, values):
    inputs = {"x": {"blob": mac.put_blob(npy_bytes(values))}}
    return saved_outputs(mac, double.profile(mac, model, inputs=inputs, save_outputs=True, **ON_CPU))


@pytest.mark.parametrize("build", KINDS)
def test_no_object_leaks_over_10000_predictions(mac, double, tmp_path, build):
    job = double.profile(mac, build(tmp_path), iterations=10_000, detailed=True, **ON_ANE)
    assert job["state"] == "succeeded", job["error"]
    assert only_measurement(job)["placement"]["by_count"]["ane"] == 100
    first, *_, last = double.journal("census")
    assert (first["predictions"], last["predictions"]) == (1_000, 10_000)
    assert first["live"]["MLDelegateModel"] == 1
    assert last["live"] == first["live"]
    exits = double.journal("exit")
    assert {entry["pid"] for event in ("compile", "load", "plan") for entry in double.journal(event)} <= {
        entry["pid"] for entry in exits
    }
    assert [
        name for entry in exits for name in entry["live"] if name.startswith(("ML", "Pixel", "IOPower"))
    ] == []


@pytest.mark.parametrize("dtype", ARRAY_TYPES)
def test_an_array_keeps_its_values_in_and_out_of_padded_rows(mac, double, tmp_path, dtype):
    def describe(add_input, add_output):
        for feature in (add_input("x"), add_output("y")):
            feature.multiArrayType.shape.extend([2, 3, 5])
            feature.multiArrayType.dataType = ARRAY_TYPES[dtype]

    values = (ramp(2, 3, 5) - 9).astype(dtype)
    outputs = run_on(mac, double, coreml_models.interface_only(tmp_path, describe), values)
    assert list(map(float, double.inputs_seen()["x"]["values"])) == values.ravel().tolist()
    np.testing.assert_array_equal(outputs["y"], ramp(2, 3, 5).astype(dtype), strict=True)


@pytest.mark.parametrize(("layout", "byte_of_channel"), [("RGB", [2, 1, 0]), ("BGR", [0, 1, 2])])
def test_a_colour_image_travels_as_opaque_bgra(mac, double, tmp_path, layout, byte_of_channel):
    pixels = ramp(1, 3, 3, 5) + 200.4
    outputs = run_on(mac, double, coreml_models.image(tmp_path, layout), pixels)
    seen = np.reshape(double.inputs_seen()["x"]["bytes"], (3, 5, 4)).transpose(2, 0, 1)
    np.testing.assert_array_equal(seen[byte_of_channel], pixels[0].round())
    assert (seen[3] == 255).all()
    np.testing.assert_array_equal(outputs["y"][0], ramp(3, 5, 4).transpose(2, 0, 1)[byte_of_channel])


@pytest.mark.parametrize(("layout", "dtype"), [("G", np.uint8), ("G_FLOAT16", np.float16)])
def test_a_grey_image_travels_as_one_component(mac, double, tmp_path, layout, dtype):
    pixels = ramp(1, 1, 3, 5).astype(dtype)
    outputs = run_on(mac, double, coreml_models.image(tmp_path, layout), pixels)
    assert bytes(double.inputs_seen()["x"]["bytes"]) == pixels.tobytes()
    assert outputs["y"].tobytes() == bytes(range(pixels.nbytes))


def describe_other_values(add_input, add_output):
    add_input("count").int64Type.SetInParent()
    add_input("rate").doubleType.SetInParent()
    add_input("title").stringType.SetInParent()
    add_input("bag").dictionaryType.stringKeyType.SetInParent()
    add_input("sparse").dictionaryType.int64KeyType.SetInParent()
    add_input("words").sequenceType.stringType.SetInParent()
    add_input("tokens").sequenceType.int64Type.SetInParent()
    hint = add_input("hint")
    hint.doubleType.SetInParent()
    hint.isOptional = True
    add_output("class").int64Type.SetInParent()
    add_output("score").doubleType.SetInParent()
    add_output("label").stringType.SetInParent()


def test_numbers_strings_dictionaries_and_sequences_need_no_given_values(mac, double, tmp_path):
    job = double.profile(
        mac, coreml_models.interface_only(tmp_path, describe_other_values), save_outputs=True, **ON_CPU
    )
    assert {name: value.tolist() for name, value in saved_outputs(mac, job).items()} == {
        "class": 7,
        "score": 0.5,
    }
    assert set(double.inputs_seen()) == {"count", "rate", "title", "bag", "sparse", "words", "tokens"}
    assert "no op" in only_measurement(job)["unmeasured"]["placement"]


def test_given_values_reach_the_model(mac, double, tmp_path):
    model = coreml_models.interface_only(tmp_path, describe_other_values)
    double.expect(model)
    np.save(tmp_path / "tokens.npy", [5, 6, 7])
    numbers = ["count=42", "rate=0.25", "hint=3", "sparse=2", f"tokens={tmp_path / 'tokens.npy'}"]
    texts = ["title=caf\u00e9 %@ a=b", "bag=to be or not to be", "words=one two"]
    flags = [
        *(f"--input={given}" for given in numbers),
        *(f"--text={given}" for given in texts),
        "--shape=sparse=2",
    ]
    mac.cli(
        "profile", model, "--compute-units=cpu_only", "--launches=1", "--iterations=1", "--warmup-s=0", *flags
    )
    seen = double.inputs_seen()
    assert (seen["count"], seen["rate"], seen["hint"], seen["title"]) == (42, 0.25, 3, "caf\u00e9 %@ a=b")
    assert (seen["words"], seen["tokens"]) == (["one", "two"], [5, 6, 7])
    assert dict(seen["bag"]) == {"to": 2, "be": 2, "or": 1, "not": 1}
    assert dict(seen["sparse"]) == {0: 2, 1: 2}


@pytest.mark.parametrize(
    ("inputs", "cause"), [({"title": {"constant": 1}}, "only text"), ({"count": {"text": "1"}}, "not text")]
)
def test_text_and_numbers_are_not_mixed_up(mac, tmp_path, inputs, cause):
    reply = mac.post_job(
        coreml_models.interface_only(tmp_path, describe_other_values), engine="coreml", inputs=inputs
    )
    assert cause in reply.problem(422, "invalid_input")


@pytest.mark.parametrize(
    ("options", "op", "shape"), [({}, "relu", [1, 8]), ({"function": "decode"}, "tanh", [1, 1])]
)
def test_a_multifunction_model_runs_the_chosen_function_or_its_default(
    mac, double, tmp_path, options, op, shape
):
    measurement = only_measurement(
        double.profile(mac, coreml_models.multifunction(tmp_path), detailed=True, **ON_CPU, **options)
    )
    assert [given["shape"] for given in measurement["inputs"]] == [shape]
    assert [
        one["type"] for one in measurement["operations"] if one["type"] != "cast" and "detail" in one
    ] == [op]


def test_an_unknown_function_never_reaches_core_ml(mac, tmp_path):
    reply = mac.post_job(coreml_models.multifunction(tmp_path), engine="coreml", function="main")
    assert "prefill" in reply.problem(422, "invalid_input")


def test_naming_main_is_fine_for_a_model_with_one_function(mac, double, tmp_path):
    assert (
        double.profile(mac, coreml_models.stateful(tmp_path), function="main", **ON_CPU)["state"]
        == "succeeded"
    )


def test_a_pipelines_ops_name_their_stage(mac, double, tmp_path):
    measurement = only_measurement(
        double.profile(mac, coreml_models.pipeline(tmp_path), detailed=True, **ON_ANE)
    )
    assert [(one["stage"], one["type"]) for one in measurement["operations"]] == [
        ("model0", "relu"),
        ("model1", "tanh"),
    ]
    assert "details_unavailable" in warnings_of(measurement)


@pytest.mark.parametrize(
    "name",
    [
        "nn-image2image/Image2Image.mlmodel",
        "nn-gesture/GestureClassifier.mlmodel",
        "createml-snacks/HealthySnacks.mlmodel",
        "createml-sleep/SleepCalculator.mlmodel",
        "tree-names/NamesDT.mlmodel",
        "dtln-aec-128-1/DTLN_AEC_128_Part1.mlpackage",
        "silero-int8/unified_int8.mlpackage",
    ],
)
def test_a_public_model_gets_inputs_that_suit_it(mac, double, shared, name):
    job = double.profile(mac, shared / "models" / name, ops=True, **ON_ANE)
    assert job["state"] == "succeeded", job["error"]
    assert not any(one["type"].startswith("const") for one in only_measurement(job)["operations"])


@pytest.mark.parametrize(
    "source", ["silero-v6/silero-vad-unified-v6.0.0.mlpackage", "espresso-ssdocr/SSDOcr.mlmodel"]
)
def test_a_compiled_model_runs_as_its_source_does_without_a_compile(mac, double, shared, source):
    source = shared / "models" / source
    double.expect(source)
    job = mac.profile(source.with_suffix(".mlmodelc"), engine="coreml", **ON_ANE)
    assert only_measurement(job)["unmeasured"] == {"package_compile_ms": "The model was sent compiled."}
    assert double.journal("compile") == []
    assert job["result"]["model"]["inputs"] == mac.add_model(source)["inputs"]


@pytest.mark.parametrize(("labels", "last"), [(("eel", "cat", "dog"), 2), ((30, 10, 20), 7)])
def test_a_classifier_s_scores_are_saved_in_the_order_of_its_labels(mac, double, tmp_path, labels, last):
    """The double scores each label by its place, and answers with the last label, or with 7."""
    job = double.profile(mac, coreml_models.classifier(tmp_path, labels), **ON_CPU, save_outputs=True)
    assert {name: values.tolist() for name, values in saved_outputs(mac, job).items()} == {
        "classLabel": last,
        "classLabel_probs": [0, 1, 2],
    }
