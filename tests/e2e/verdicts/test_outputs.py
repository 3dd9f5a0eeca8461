"""Both sides of a comparison get the same inputs, and the gate `outputs` holds them to each other."""

import coremltools as ct
import numpy as np
import pytest
from networks import (
    BRIEFLY,
    compare,
    gate_of,
    only_output,
    save_accumulator,
    save_attention,
    save_layers,
    weights,
)
from sample_models.model_builders import save_onnx, save_onnx_text


def test_masks_of_different_types_get_the_same_values(module_daemon, case):
    for base, candidate in [("mask-int", "mask-float"), ("mask-float", "mask-int")]:
        result = compare(module_daemon, case(base), case(candidate))
        assert (only_output(result)["exact"], result["comparison"]["agreement"][0]["samples"]) == (True, 4)


def test_renamed_inputs_and_outputs_are_still_compared(module_daemon, tmp_path):
    base = save_layers(tmp_path / "base.onnx", weights(0))
    renamed = save_layers(tmp_path / "renamed.onnx", weights(0), names=("audio", "scores"))
    np.save(tmp_path / "audio.npy", np.full((1, 16), -3.0))
    for flags in ([], [f"--input=audio={tmp_path / 'audio.npy'}"]):
        output = only_output(compare(module_daemon, base, renamed, *flags))
        assert (output["exact"], output["expected_name"]) == (True, "y")


def test_whole_numbers_go_to_both_sides_if_one_takes_only_those(module_daemon, tmp_path):
    base = save_onnx_text(tmp_path / "float.onnx", "g (float[1, 64] x) => (float[1, 64] y) { y = Neg(x) }")
    whole = save_onnx_text(
        tmp_path / "int.onnx", "g (int32[1, 64] x) => (float[1, 64] y) { z = Cast<to = 1>(x) y = Neg(z) }"
    )
    assert only_output(compare(module_daemon, base, whole, "--input=x=0..9"))["exact"]


@pytest.mark.parametrize(("penalty", "words"), [(-1.0, "with padded masks"), (-np.inf, "NaN or infinite")])
def test_a_mask_that_no_longer_hides_is_caught(module_daemon, tmp_path, penalty, words):
    base = save_attention(tmp_path / "base.mlpackage", -1e4)
    status, detail = gate_of(
        compare(module_daemon, base, save_attention(tmp_path / "new.mlpackage", penalty), status=3)
    )
    assert (status, words in detail) == ("failed", True)


def test_a_state_that_is_lost_between_steps_is_caught(module_daemon, tmp_path):
    base = save_accumulator(tmp_path / "base.mlpackage", 0.9)
    assert (
        gate_of(compare(module_daemon, base, save_accumulator(tmp_path / "new.mlpackage", 0.1), status=3))[0]
        == "failed"
    )


def test_a_range_is_also_compared_at_its_upper_bound(module_daemon, tmp_path):
    base, candidate = (
        save_attention(tmp_path / f"{name}.mlpackage", penalty, ct.RangeDim(1, most))
        for name, penalty, most in [("base", -1e4, 512), ("new", -1.0, 64)]
    )
    result = compare(module_daemon, base, candidate, status=3)
    shapes = {"mask": [1, 64], "x": [1, 64]}
    assert [(one["agree"], one.get("shapes")) for one in result["comparison"]["agreement"]] == [
        (True, None),
        (False, shapes),
    ]
    assert [one.get("shapes") for one in result["comparisons"] if one["metric"] == "predict_ms"] == [
        None,
        shapes,
    ]
    assert result["upper_bound"]["base_measurements"][0]["inputs"][0]["shape"] == [1, 64]
    assert "upper_bound" not in compare(module_daemon, base, candidate, "--shape=x=1,1")


def test_a_plain_profile_also_times_a_range_at_its_upper_bound(module_daemon, tmp_path):
    model = save_attention(tmp_path / "ranged.mlpackage", -1e4, ct.RangeDim(1, 64))
    (measurement,) = module_daemon.profile(model)["result"]["upper_bound"]["measurements"]
    assert (measurement["status"], measurement["inputs"][0]["shape"]) == ("ok", [1, 64])
    assert "upper_bound" not in module_daemon.profile(model, upper_bound=False)["result"]


def test_a_later_report_of_a_job_without_gates_is_not_green_once_it_was_canceled(module_daemon, case):
    with module_daemon.queue_held():
        job = module_daemon.submit(case("good"))
        module_daemon.cli("jobs", job)
        module_daemon.cli("cancel", job)
    module_daemon.cli("jobs", job, status=1)


def test_a_later_report_of_a_job_exits_as_its_gates_say(module_daemon, case):
    def later(name, status):
        with module_daemon.queue_held():
            job = module_daemon.submit(
                case(name), kind="compare", base={"path": str(case("good"))}, pairs=2, gates=["outputs"]
            )
            module_daemon.cli("jobs", job, status=5)
        module_daemon.wait(job)
        module_daemon.cli("jobs", job, status=status)

    later("palette-1bit", status=3)
    later("palette-8bit", status=0)


def test_a_flexible_model_takes_the_shape_of_a_fixed_one(module_daemon, tmp_path):
    base = save_attention(tmp_path / "ranged.mlpackage", -1e4, ct.RangeDim(1, 64))
    result = compare(module_daemon, base, save_attention(tmp_path / "fixed.mlpackage", -1e4, 8))
    assert (only_output(result)["exact"], result["base_measurements"][0]["inputs"][0]["shape"]) == (
        True,
        [1, 8],
    )


def test_what_cannot_be_compared_gets_no_figure_until_each_side_has_its_inputs(module_daemon, tmp_path):
    base = save_onnx_text(tmp_path / "base.onnx", "g (float[2, 3] x) => (float[2, 3] y) { y = Relu(x) }")
    turned = save_onnx_text(
        tmp_path / "turned.onnx", "g (float[3, 2] x) => (float[2, 3] y) { z = Transpose(x) y = Relu(z) }"
    )
    result = compare(module_daemon, base, turned, status=5)
    assert (only_output(result)["snr_db"], only_output(result)["max_abs_error"]) == (None, None)
    assert "not comparable" in gate_of(result)[1]

    values = np.arange(6.0).reshape(2, 3)
    np.save(tmp_path / "base.npy", values)
    np.save(tmp_path / "turned.npy", values.T)
    flags = [f"--base-input=x={tmp_path / 'base.npy'}", f"--input=x={tmp_path / 'turned.npy'}"]
    result = compare(module_daemon, base, turned, *flags)
    assert only_output(result)["exact"]
    assert "--base-input=x=sha256:" in result["reproduce"]


def test_nan_fails_even_where_nothing_else_is_comparable_and_is_no_pass_on_both_sides(
    module_daemon, tmp_path
):
    nan = "g (float[1, {0}] x) => (float[1, {0}] y) {{ z = Neg(x) y = {1}(z) }}"
    root, log = (save_onnx_text(tmp_path / f"{op}.onnx", nan.format(5, op)) for op in ("Sqrt", "Log"))
    assert gate_of(compare(module_daemon, save_onnx(tmp_path / "relu.onnx"), root, status=3))[0] == "failed"
    assert "None of the expected values is finite" in gate_of(compare(module_daemon, root, log, status=5))[1]


def test_a_model_that_draws_random_numbers_is_not_failed_for_it(module_daemon, tmp_path):
    noisy = "g (float[1, 64] x) => (float[1, 64] y) {{ y = RandomNormalLike<seed = {}.0>(x) }}"
    base, candidate = (save_onnx_text(tmp_path / f"{seed}.onnx", noisy.format(seed)) for seed in (1, 2))
    assert "random numbers" in gate_of(compare(module_daemon, base, candidate, status=5))[1]


def test_an_explicit_list_of_gates_decides_alone(module_daemon, case):
    result = compare(module_daemon, case("good"), case("nan"), gates="size_bytes")
    assert [gate["name"] for gate in result["comparison"]["gates"]] == ["size_bytes"]


def test_a_timed_neural_engine_takes_the_place_of_the_prediction(mac, double, case):
    double.expect(case("good"))

    def placement(units):
        job = mac.compare(case("good"), case("float32"), engine="coreml", compute_units=[units], pairs=2)
        return gate_of(job["result"], "placement")[0]

    assert (placement("cpu_and_neural_engine"), placement("cpu_only")) == ("passed", "failed")


def test_cold_compile_can_be_a_gate(module_daemon, tmp_path):
    base = save_layers(tmp_path / "base.onnx", weights(0, 1))
    large = save_layers(tmp_path / "large.onnx", weights(0, 1500))
    flags = [flag for flag in BRIEFLY if "pairs" not in flag]
    jobs = module_daemon.cli_json(
        "job-list", "compare", base, large, *flags, "--gate=cold_compile_ms", "--pairs-budget-s=0", status=3
    )
    result = jobs["jobs"][0]["result"]
    (cold,) = (one for one in result["comparisons"] if one["metric"] == "cold_compile_ms")
    assert (cold["confirmation"]["confirmed"], cold["candidate"]) == (
        True,
        result["measurements"][0]["cold_compile_ms"],
    )


def test_the_flag_takes_every_gate_of_a_model(module_daemon, case):
    names = ["check", "interface", "outputs", "placement"]
    result = compare(module_daemon, case("mask-float"), case("mask-float"), gates=",".join(names))
    assert sorted(gate["name"] for gate in result["comparison"]["gates"]) == names
