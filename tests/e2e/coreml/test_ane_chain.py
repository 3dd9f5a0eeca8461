"""Chains of programs on the `ane` engine, against the double."""

import re
import shutil
from collections import Counter

import aneprof
import numpy as np
import pytest
from harness import QUICK_FLAGS, only_measurement
from sample_models.kernels import doubling, given, half, outputs_of, scaling, values
from sample_models.mil_text import write
from stand_ins.coreml_double import fault


def chain(folder, *programs):
    (folder / "block.chain").write_text("".join(f"{program}\n" for program in programs))
    return folder / "block.chain"


@pytest.fixture
def block(tmp_path):
    """(2 * (2 * x * w)) - bias"""
    folder = tmp_path / "kernels"
    doubling(folder / "twice.mil")
    scaling(folder / "inner/scale.mil", values(1))
    write(
        folder / "shift.mil", f"{half('x')}, {half('bias')}", [f"{half('out')} = sub(x = x, y = bias)"], "out"
    )
    return chain(folder, "twice.mil", "inner/scale.mil", "twice.mil", "shift.mil")


def test_a_chain_copies_from_surface_to_surface_and_times_each_program(ane, double, block):
    x, bias = values(2), values(3)
    job = ane.profile(block, engine="ane", **given(ane, x=x, **{"shift/bias": bias}))
    np.testing.assert_array_equal(outputs_of(ane, job)["out"], 4 * x * values(1) - bias)
    measurement = only_measurement(job)
    programs = measurement["programs"]
    assert [one["program"] for one in programs] == ["twice", "inner/scale", "twice#2", "shift"]
    assert ["surface_copy_ms" in one for one in programs] == [False, True, True, True]
    assert ["compile_ms" in one for one in programs] == [True, True, False, True]
    parts = sum(one["evaluate_ms"] + one.get("surface_copy_ms", 0) for one in programs)
    assert parts == pytest.approx(measurement["predict"]["median_ms"])
    assert len(double.journal("ane_compile")) == 3
    assert double.program_folders() == []


def test_an_input_takes_the_earlier_output_of_its_name(ane, tmp_path):
    doubling(tmp_path / "a.mil", "skip")
    doubling(tmp_path / "b.mil")
    write(tmp_path / "c.mil", f"{half('skip')}, {half('x')}", [f"{half('y')} = sub(x = x, y = skip)"])
    job = ane.profile(chain(tmp_path, "a.mil", "b.mil", "c.mil"), engine="ane", **given(ane, x=values(0)))
    np.testing.assert_array_equal(outputs_of(ane, job)["y"], 2 * values(0))


def test_every_client_sends_a_chain_whole_and_a_windows_editor_changes_nothing(ane, block, home):
    model = ane.add_model(block)
    assert (model["runnable"], [one["name"] for one in model["inputs"]]) == (True, ["x", "shift/bias"])
    assert [one["id"] for one in ane.cli_json("model-list", "inspect", block)["models"]] == [model["id"]]
    result = aneprof.profile(block, url=ane.url, launches=1, iterations=1, warmup_s=0)
    assert (result.model.id, result.measurements["neural_engine"].breakdown["compile_cache"]) == (
        model["id"],
        "miss",
    )
    archive = shutil.make_archive(home / "kernels", "zip", block.parent)
    assert model["id"] in [one["id"] for one in ane.post("/v1/models", {"path": archive}).json(201)["models"]]

    block.write_bytes(b"\xef\xbb\xbf# The block\r\n\r\n ./" + block.read_bytes().replace(b"\n", b" \r\n"))
    report = ane.cli("profile", block, *QUICK_FLAGS[2:]).stdout
    assert re.search(r"twice#2 +- +- .*\n +shift .*\n +Together", report)


def test_a_chain_that_cannot_run_is_refused_with_the_reason(ane, block):
    folder = block.parent
    write(folder / "wide.mil", half("x", (1, 8, 1, 64)), [f"{half('y', (1, 8, 1, 64))} = relu(x = x)"])
    for programs, code, words in [
        (["twice.mil", "wide.mil"], "invalid_model", "does not fit"),
        (["wide.mil", "twice.mil"], "invalid_model", "does not fit"),
        (["twice.mil", "absent.mil"], "incomplete_model", "absent.mil is missing"),
        (["twice.mil", "../twice.mil"], "invalid_model", "Line 2"),
        (["twice.mil"] * 65, "invalid_model", "1 to 64"),
        ([], "invalid_model", "1 to 64"),
    ]:
        assert words in ane.post_job(chain(folder, *programs), engine="ane").problem(422, code)


def test_a_failure_names_its_program(ane, double, block):
    double.set(faults=[fault("ane_compile", "error", "FAILED")])
    assert ane.profile(block, engine="ane")["error"]["detail"].startswith('In "twice": ')


def test_the_longest_chain_stays_far_from_the_limit_of_compiles_even_when_all_is_stale(ane, double, tmp_path):
    longest = chain(
        tmp_path, *(doubling(tmp_path / f"{number}.mil", f"y{number}").name for number in range(64))
    )
    options = {"engine": "ane", "cold": False, "inputs": {"x": {"constant": 0}}}
    ane.profile(longest, **options)
    shutil.rmtree(double.home / "aned")
    assert only_measurement(ane.profile(longest, **options))["breakdown"]["compile_cache"] == "stale"
    assert list(Counter(one["pid"] for one in double.journal("ane_compile")).values()) == [64, 64]


def test_rows_that_the_hardware_pads_keep_their_values_from_program_to_program(ane, tmp_path):
    tall, wide = (1, 6, 1, 5), (1, 1, 1, 30)
    for name, shape, seed in [("a", tall, 1), ("b", tall, 2), ("c", wide, 3)]:
        scaling(tmp_path / f"{name}.mil", values(seed, shape), f"{name}.bin", shape)
    x = values(0, tall)
    job = ane.profile(chain(tmp_path, "a.mil", "b.mil", "c.mil"), engine="ane", **given(ane, x=x))
    halfway = (x * values(1, tall) * values(2, tall)).reshape(wide)
    np.testing.assert_array_equal(outputs_of(ane, job)["y"], halfway * values(3, wide))
