"""What a fix keeps, what it drops, and what it refuses."""

import io
import shutil
import zipfile

import coremltools as ct
import coremltools.optimize.coreml as optimize
import numpy as np
import pytest
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import types
from fix.fixing import codes, converted, fix, float32_model, heavy, kept, op_types, outcome, spec_of, weights
from harness import EXAMPLE, WAIT
from sample_models import coreml_models
from sample_models.model_builders import files_of, run_on, snr_db

IMAGE = (1, 32, 64, 64)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    return float32_model(tmp_path_factory.mktemp("models") / "wide.mlpackage")


@pytest.fixture
def output(tmp_path):
    return tmp_path / "fixed.mlpackage"


def saved(model, folder):
    return coreml_models.save(model, folder / "model.mlpackage")


def flexible_model(folder, target=ct.target.iOS17):
    shape = ct.Shape((1, 32, ct.RangeDim(8, 128, default=64), 64))
    spec = mb.TensorSpec((1, 32, shape.symbolic_shape[2], 64))
    model = converted(
        lambda x: heavy(x), spec, target=target, precision="float16", inputs=[ct.TensorType("x", shape)]
    )
    return model, saved(model, folder)


def test_the_keyword_spotter_reaches_the_ane_and_the_report_says_how(fixer, output):
    before = files_of(EXAMPLE)
    assert "Shortcut: `aneprof fix` can try" in fixer.cli("check", EXAMPLE).stdout
    assert "Shortcut: `aneprof fix` can try" in fixer.cli("fallback", EXAMPLE, "--chip", "m4").stdout
    text = fixer.cli("fix", EXAMPLE, "-o", output).stdout

    assert text.startswith("keyword-spotter was rewritten")
    for phrase in (
        "Kept unroll_recurrence",
        "Ops: lstm_cast_fp16_0",
        "Agreement: ",
        "The speed is not known.",
    ):
        assert phrase in text
    assert f"aneprof compare {EXAMPLE} {output} --compute-units=cpu_and_neural_engine" in text
    assert fixer.cli_json("model-check", "check", output)["ane_percent"] >= 95
    assert files_of(EXAMPLE) == before
    mel = {"mel": np.random.default_rng(0).standard_normal((1, 40, 100), np.float32)}
    assert snr_db(*(run_on(fixer, path, mel)["probabilities"] for path in (output, EXAMPLE))) > 60

    again = output.with_name("again.mlpackage")
    assert fixer.cli("fix", output, "-o", again).stdout.startswith(
        "fixed has nothing to fix, so nothing was written."
    )
    assert not again.exists()


def test_an_image_classifier_keeps_its_settings_its_metadata_and_its_system(fixer, tmp_path, output):
    def classify(image):
        features = mb.reduce_mean(x=heavy(image), axes=[2, 3])
        return mb.softmax(x=mb.linear(x=features, weight=weights(3, 32) * 10))

    shape = (1, 3, 96, 96)
    model = converted(
        classify,
        mb.TensorSpec(shape),
        target=ct.target.iOS16,
        inputs=[ct.ImageType("image", shape, scale=1 / 255, bias=[-0.5, 0, 0.5], color_layout="BGR")],
        classifier_config=ct.ClassifierConfig(["cat", "dog", "eel"]),
    )
    model.author, model.input_description["image"], model.user_defined_metadata["ours"] = "Us", "A photo", "é"
    original = saved(model, tmp_path)
    report = fix(fixer, original, output)

    assert kept(report) == ["float16"]
    assert report["after"]["ane_percent"] > 90 > report["before"]["ane_percent"]
    assert spec_of(output).description == spec_of(original).description
    assert spec_of(output).specificationVersion == ct.target.iOS16


@pytest.mark.parametrize("target", [ct.target.iOS16, ct.target.iOS18], ids=lambda target: target.name)
@pytest.mark.parametrize("kind", ["palette", "int8"])
def test_compressed_weights_stay_compressed(fixer, tmp_path, output, target, kind):
    def layers(x):
        for seed in range(3):
            x = mb.tanh(x=mb.linear(x=x, weight=weights(1536, 1536, seed=seed)))
        return x

    compress, config = {
        "palette": (optimize.palettize_weights, optimize.OpPalettizerConfig(mode="uniform", nbits=4)),
        "int8": (optimize.linear_quantize_weights, optimize.OpLinearQuantizerConfig()),
    }[kind]
    model = converted(layers, mb.TensorSpec((1, 1536)), target=target)
    original = saved(compress(model, optimize.OptimizationConfig(config)), tmp_path)
    report = fix(fixer, original, output)

    assert set(kept(report)) == {"float16", "linear_as_conv"}
    assert "together with" in outcome(report, "float16")["reason"]
    before, after = map(fixer.add_model, (original, output))
    assert after["compression"] == before["compression"] != []
    assert after["weight_bytes"] <= before["weight_bytes"]


def test_every_function_and_its_state_survive(fixer, tmp_path, output):
    def step(x, memory):
        total = mb.add(x=mb.cast(x=mb.read_state(input=memory), dtype="fp32"), y=heavy(x, "seen"))
        return mb.relu(x=mb.coreml_update_state(state=memory, value=mb.cast(x=total, dtype="fp16")), name="y")

    parts = {
        "step": converted(
            step, mb.TensorSpec(IMAGE), mb.StateTensorSpec(IMAGE, types.fp16), target=ct.target.iOS18
        ),
        "plain": converted(lambda x: heavy(x), mb.TensorSpec(IMAGE), target=ct.target.iOS18),
    }
    descriptor, original = ct.utils.MultiFunctionDescriptor(), tmp_path / "both.mlpackage"
    for name, part in parts.items():
        descriptor.add_function(str(coreml_models.save(part, tmp_path / f"{name}.mlpackage")), "main", name)
    descriptor.default_function_name = "plain"
    ct.utils.save_multifunction(descriptor, str(original))

    assert kept(fix(fixer, original, output)) == ["float16"]
    assert spec_of(output).description == spec_of(original).description
    assert {"read_state", "write_state"} <= set(op_types(output, "step"))
    assert fixer.add_model(output)["size_bytes"] < 0.6 * fixer.add_model(original)["size_bytes"]


def test_several_shapes_become_functions_but_only_where_the_system_may_rise(fixer, tmp_path, output):
    model, _ = flexible_model(tmp_path, ct.target.iOS16)
    palette = optimize.OptimizationConfig(optimize.OpPalettizerConfig(mode="uniform", nbits=6))
    original = coreml_models.save(optimize.palettize_weights(model, palette), tmp_path / "palette.mlpackage")
    shapes = ["--shape", "x=1,32,64,64", "--shape", "x=1,32,128,64"]
    assert (
        "by setting --min-os to ios18" in fixer.cli("fix", original, "-o", output, *shapes, status=2).stderr
    )

    report = fix(fixer, original, output, *shapes, "--min-os", "macos15")
    assert (
        "The function main_1x32x128x64 takes only x=1,32,128,64." in outcome(report, "fixed_shapes")["limits"]
    )
    after = fixer.add_model(output)
    assert [(one["name"], one["outputs"][0]["shape"][2]) for one in after["functions"]] == [
        ("main", 64),
        ("main_1x32x128x64", 128),
    ]
    assert (after["minimum_os"]["ios"], after["compression"]) == (
        "18.0",
        fixer.add_model(original)["compression"],
    )
    assert kept(fix(fixer, output, tmp_path / "again.mlpackage", *shapes)) == []


def test_a_flexible_model_is_told_of_the_shape_that_it_needs(fixer, tmp_path, output):
    _, original = flexible_model(tmp_path)
    assert "`aneprof fix --shape NAME=SIZES`" in fixer.cli("check", original).stdout
    report = fix(fixer, original, output)
    assert outcome(report, "fixed_shapes")["status"] == "not_tried"
    assert "range_shape" in codes(report["after"])
    assert "8 to 128" in fixer.cli("fix", original, "-o", output, "--shape", "x=1,32,999,64", status=2).stderr
    assert (
        "unchanged"
        in fix(fixer, original, output, "--shape", "x=1,32,96,64", "--min-os", "ios18")["notes"][0]
    )


def test_what_would_overflow_is_rescaled_and_the_report_gives_the_range(fixer, tmp_path, output):
    def overflowing(x):
        large = mb.conv(x=mb.mul(x=heavy(x, "seen"), y=3e4), weight=weights(32, 32, 1, 1) * 30)
        return heavy(mb.layer_norm(x=mb.add(x=large, y=mb.relu(x=large)), axes=[3]))

    report = fix(fixer, saved(converted(overflowing, mb.TensorSpec(IMAGE)), tmp_path), output)
    assert kept(report) == ["float16"]
    assert report["agreement"]["snr_db"] >= 40
    assert (report["after"]["findings"], report["after"]["ane_percent"] > 95) == ([], True)
    assert "times as large as they were on the samples" in outcome(report, "float16")["limits"][0]


def test_a_fault_that_float16_would_bring_is_cured_with_it(fixer, tmp_path, output):
    model = converted(lambda x: mb.softplus(x=mb.mul(x=heavy(x, "seen"), y=40.0)), mb.TensorSpec(IMAGE))
    report = fix(fixer, saved(model, tmp_path), output)
    assert (kept(report), report["after"]["findings"]) == (["float16", "stable_softplus"], [])

    spared = fix(
        fixer, tmp_path / "model.mlpackage", tmp_path / "spared.mlpackage", "--skip", "stable_softplus"
    )
    assert kept(spared) == ["float16"]
    assert "softplus_cliff" not in codes(spared["after"])
    assert "softplus" in op_types(tmp_path / "spared.mlpackage")


def test_a_model_that_float16_would_spoil_is_left_alone(fixer, tmp_path, output):
    def cancelling(x):
        return heavy(mb.sub(x=mb.relu(x=mb.add(x=x, y=3000.0)), y=3000.0))

    report = fix(fixer, saved(converted(cancelling, mb.TensorSpec(IMAGE)), tmp_path), output)
    assert not output.exists() or report["agreement"]["snr_db"] >= 40
    assert output.exists() or outcome(report, "float16")["status"] == "dropped"


def test_the_users_own_samples_decide(fixer, tmp_path, output):
    original = saved(converted(lambda x: mb.mul(x=heavy(x, "seen"), y=x), mb.TensorSpec(IMAGE)), tmp_path)
    (tmp_path / "samples/loud").mkdir(parents=True)
    np.save(tmp_path / "samples/loud/x.npy", np.random.default_rng(0).random(IMAGE, np.float32) * 1e7)
    report = fix(fixer, original, output, "--dataset", tmp_path / "samples")
    assert report["after"]["samples"] == 1
    assert report.get("agreement", report["original_agreement"]).get("new_non_finite_count") is None
    assert outcome(fix(fixer, original, tmp_path / "quiet.mlpackage"), "float16")["limits"] == []


def test_a_tail_and_an_embedding_are_cut_off_only_on_request(fixer, tmp_path, output):
    def ranking(ids):
        rows = mb.reshape(x=mb.gather(x=weights(900, 2048), indices=ids), shape=IMAGE)
        return mb.reduce_argmax(
            x=mb.mul(x=heavy(heavy(heavy(rows, "a"), "b")), y=np.linspace(1, 2, 64, dtype=np.float32)),
            axis=1,
            name="best",
        )

    original = saved(converted(ranking, mb.TensorSpec((1, 64), types.int32), precision="float16"), tmp_path)
    skip = "--skip=narrow_integers"
    assert "needs --allow cut_tail" in outcome(fix(fixer, original, output, skip), "cut_tail")["reason"]

    report = fix(fixer, original, output, skip, "--allow", "cut_embedding,cut_tail")
    assert (kept(report), report["after"]["ane_percent"]) == (["cut_embedding", "cut_tail"], 100)
    assert not {"gather", "reduce_argmax"} & set(op_types(output))
    values = ids = {"ids": np.arange(64, dtype=np.int32)[None]}
    for part in ("fixed-before", "fixed", "fixed-after"):
        values = run_on(fixer, tmp_path / f"{part}.mlpackage", values)
    assert np.mean(values["best"] == run_on(fixer, original, ids)["best"]) > 0.99


def test_only_and_skip_choose_and_a_name_in_vain_is_answered(fixer, wide, output):
    assert (
        outcome(fix(fixer, wide, output, "--skip", "float16"), "float16")["reason"] == "--skip leaves it out."
    )
    report = fix(fixer, wide, output, "--only", "rescale")
    assert [(one["name"], one["status"]) for one in report["rewrites"]] == [
        ("float16", "not_tried"),
        ("rescale", "not_tried"),
    ]
    assert (
        'Did you mean "float16"' in fixer.cli("fix", wide, "-o", output, "--only", "flaot16", status=2).stderr
    )
    assert "both" in fixer.cli("fix", wide, "-o", output, "--only=float16", "--skip=float16", status=2).stderr


def test_no_output_touches_the_original_or_replaces_a_file_unasked(fixer, wide, tmp_path, output):
    original = shutil.copytree(wide, tmp_path / "ours.mlpackage")
    (tmp_path / "link.mlpackage").symlink_to(original)
    (tmp_path / "notes.mlpackage").mkdir()
    for target, words in {
        original: "would change the original",
        f"{original}/": "would change the original",
        tmp_path / "link.mlpackage": "would change the original",
        original / "inner.mlpackage": "would change the original",
        tmp_path / "notes.mlpackage": "is no model",
        tmp_path / "fixed": "must end in .mlpackage",
        tmp_path / "absent/fixed.mlpackage": "a folder that exists",
    }.items():
        assert words in fixer.cli("fix", original, "-o", target, "--force", status=2).stderr
    assert files_of(original) == files_of(wide)

    shutil.copytree(EXAMPLE, output)
    assert "--force" in fixer.cli("fix", original, "-o", output, status=2).stderr
    fixer.cli("fix", original, "-o", output, "--force")
    assert "lstm" not in op_types(output)
    assert len(list(tmp_path.iterdir())) == 4


def test_a_model_of_another_kind_is_refused_with_the_reason(fixer, shared, tmp_path, relu, output):
    for path, words in {
        shared / "models/silero-v6/silero-vad-unified-v6.0.0.mlmodelc": "It is compiled",
        shared / "models/nn-identity/identity.mlmodel": "of the type neural_network",
        shared / "cases/hazards/long-strided-conv1d/bad.mlpackage": "weight",
        coreml_models.pipeline(tmp_path): "It is a pipeline",
        relu: "this is a .onnx",
    }.items():
        assert words in fixer.cli("fix", path, "-o", output, status=2).stderr


def test_the_api_stores_the_result_and_gives_it_as_a_zip(fixer, wide, tmp_path, output):
    model = {"path": str(wide), "name": '../"our"\u00e9 model'}
    job = fixer.post("/v1/jobs", {"kind": "fix", "model": model, "launches": 9}, WAIT).json()
    assert "`launches` was not used" in job["warnings"][0]["message"]
    (made,) = job["result"]["fix"]["models"]
    reply = fixer.get(f"/v1/models/{made['id']}/archive")
    assert (
        reply.headers["Content-Disposition"] == 'attachment; filename="_..__our____model-fixed.mlpackage.zip"'
    )
    zipfile.ZipFile(io.BytesIO(reply.body)).extractall(tmp_path / "unzipped")
    (package,) = (tmp_path / "unzipped").iterdir()
    assert fixer.add_model(package)["id"] == made["id"]
    assert "Kept float16" in fixer.get(f"/v1/jobs/{job['id']}/report").body.decode()

    fixer.cli("fix", job["id"], "-o", output)
    assert files_of(output) == files_of(package)
    assert (
        "as it ran"
        in fixer.cli("fix", job["id"], "-o", tmp_path / "o.mlpackage", "--chip", "m1", status=2).stderr
    )
