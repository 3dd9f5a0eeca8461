"""`aneprof fix`, on public reports of faults and on shipped models."""

import csv

import numpy as np
import pytest
from fix.fixing import codes, fix, kept, outcome, spec_of
from sample_models.model_builders import run_on, snr_db

pytestmark = pytest.mark.costly

# Each has the finding that must go, the rewrite that cures it, and what the user must add.
CURED = {
    "classifier-flexible-batch": ("classifier_scores_not_static", "fixed_shapes", "--shape=x=1,16,128,128"),
    "conv-without-pad": ("default_left_out", "default_arguments"),
    "divisor-guard-vanishes": ("divisor_guard_vanishes", "surviving_guards"),
    "growing-kv-cache": ("growing_cache", "fixed_shapes", "--shape=past=1,2,32,64"),
    "infinite-mask-select": ("infinite_mask", "finite_masks"),
    "int32-linear": ("linear_on_int32", "integer_linear"),
    "log-softmax-underflow": ("log_of_softmax", "stable_log_softmax"),
    "matmul-above-half-range": ("matmul_ceiling", "rescale"),
    "palette-channel-scale": ("palette_with_channel_scale", "folded_palette_scale"),
    "per-block-int4": (
        "blockwise_weights",
        "per_channel_weights",
        "--allow=per_channel_weights",
        "--min-snr=35",
    ),
    "range-shape": ("range_shape", "fixed_shapes", "--shape=x=1,16,128,128"),
    "rank6-reshape": ("rank_above_five", "merged_axes"),
    "replicate-pad-3d": ("pad_outside_last_two_axes", "pad_by_concat"),
    "residual-sum-overflow": ("activation_overflow", "rescale"),
    "rmsnorm-overflow": ("square_overflow", "stable_rms_norm"),
    "softplus-cliff": ("softplus_cliff", "stable_softplus"),
    "state-source-is-output": ("state_source_is_output", "state_output"),
    "state-width-270": ("state_width", "padded_state", "--allow=padded_state"),
}
SHIPPED = [
    "basic-pitch/nmp",
    "dtln-aec-128-1/DTLN_AEC_128_Part1",
    "sam2-prompt-encoder/SAM2_1SmallPromptEncoderFLOAT16",
    "silero-encoder/silero-vad-encoder-v6.0.0",
    "silero-int8/unified_int8",
    "silero-palette-4bit/unified_palette_4bit",
    "silero-pruned-int8/unified_pruned_int8",
    "silero-stft/silero-vad-stft-v6.0.0",
    "silero-v6-256ms/silero-vad-unified-256ms-v6.0.0",
    "silero-v6/silero-vad-unified-v6.0.0",
]


def assert_agrees(daemon, original, fixed, least_db):
    """On inputs that the fix has not seen. The places that the original cannot compute are left out."""
    random = np.random.default_rng(7)
    inputs = {}
    for feature in spec_of(fixed).description.input:
        array = feature.type.multiArrayType
        is_whole = array.dataType == array.INT32
        inputs[feature.name] = (
            np.ones(array.shape, np.int32) if is_whole else random.random(array.shape, np.float32)
        )
    expected, actual = (run_on(daemon, path, inputs, iterations=1) for path in (original, fixed))
    assert actual.keys() == expected.keys()
    for name, right in expected.items():
        known = np.isfinite(right)
        assert np.isfinite(actual[name]).all()
        assert np.array_equal(actual[name], right) or snr_db(actual[name][known], right[known]) >= least_db, (
            name
        )


@pytest.mark.parametrize("name", CURED)
def test_a_reported_fault_is_cured_and_stays_so(fixer, shared, tmp_path, name):
    code, rewrite, *flags = CURED[name]
    bad, output = shared / "cases/hazards" / name / "bad.mlpackage", tmp_path / "fixed.mlpackage"
    report = fix(fixer, bad, output, *flags)

    assert code in codes(report["before"])
    assert code in outcome(report, rewrite)["cured"]
    check = fixer.cli_json("model-check", "check", output)
    assert code not in codes(check)
    assert [one["code"] for one in check["findings"] if one["evidence"]] == []
    assert_agrees(fixer, bad, output, 35 if "--min-snr=35" in flags else 40)
    assert kept(fix(fixer, output, tmp_path / "again.mlpackage", *flags)) == []


def test_a_fault_whose_meaning_is_ambiguous_is_left_with_its_cure(fixer, shared, tmp_path):
    bad = shared / "cases/hazards/conv-transpose-output-shape/bad.mlpackage"
    text = fixer.cli("fix", bad, "-o", tmp_path / "fixed.mlpackage").stdout
    assert text.startswith(
        "No rewrite of bad was kept, so nothing was written. The model may give wrong numbers"
    )
    assert "Fix: State the padding" in text
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_model_comes_out_unchanged_or_agreeing(fixer, shared, tmp_path, name):
    original, output = shared / "models" / f"{name}.mlpackage", tmp_path / "fixed.mlpackage"
    report = fix(fixer, original, output)
    print(
        f"\n{name}: {kept(report)}, "
        f"{report['before']['ane_percent']:.1f}% to {report['after']['ane_percent']:.1f}%"
    )

    assert not any("could not be applied" in one["reason"] for one in report["rewrites"])
    if output.exists():
        assert_agrees(fixer, original, output, 40)
        assert kept(fix(fixer, output, tmp_path / "again.mlpackage")) == []


def test_those_are_all_the_whole_packages(shared):
    with (shared / "models/MANIFEST.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    whole = [row["path"] for row in rows if (row["form"], row["complete"]) == ("mlpackage", "yes")]
    assert sorted(whole) == [f"{name}.mlpackage" for name in SHIPPED]
