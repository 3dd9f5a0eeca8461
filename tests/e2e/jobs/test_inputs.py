"""The values and the shapes that a model is given."""

import io

import numpy as np
import pytest
from harness import QUICK_FLAGS, only_measurement
from sample_models import coreml_models, mil_text
from sample_models.model_builders import saved_outputs

TABLE = "tensor<fp32, [5]>([10, 11, 12, 13, 14])"
TWO = "tensor<int32, [1]>([2])"
STEPS = "tensor<int32, [6]>([0, 1, 2, 3, 4, 5])"


def chosen(daemon, path, **options):
    """The model must give back its input `given` as `echo`."""
    job = daemon.profile(path, save_outputs=True, **options)
    (summary,) = (one for one in only_measurement(job)["inputs"] if one["name"] == "given")
    return summary, saved_outputs(daemon, job)["echo"]


def model_using(folder, given, statements):
    arguments = f"tensor<fp32, [1, 6]> data, {given} given"
    return mil_text.write(
        folder / "a.mil", arguments, [*statements, f"{given} echo = identity(x = given)"], "y, echo"
    )


@pytest.mark.parametrize(
    ("given", "statements", "role", "values"),
    [
        (
            "tensor<int32, [200]>",
            [f"tensor<fp32, [200]> y = gather(indices = given, x = {TABLE})"],
            "indices",
            {0, 1, 2, 3, 4},
        ),
        (
            "tensor<fp32, [200]>",
            [
                'tensor<int32, [200]> ids = cast(dtype = string("int32"), x = given)',
                "tensor<int32, [200]> shifted = add(x = ids, y = int32(2))",
                f"tensor<fp32, [200]> y = gather(indices = shifted, x = {TABLE})",
            ],
            "indices",
            {0, 1, 2},
        ),
        ("tensor<fp32, [1, 6]>", ["tensor<fp32, [1, 6]> y = sub(x = fp32(1), y = given)"], "mask", {1}),
        (
            "tensor<int32, [1, 6]>",
            [
                "tensor<bool, [1, 6]> pads = greater(x = given, y = int32(0))",
                "tensor<fp32, [1, 6]> y = select(a = fp32(-inf), b = data, cond = pads)",
            ],
            "mask",
            {0},
        ),
        (
            "tensor<fp32, [1, 6]>",
            [
                "tensor<fp32, [1, 6]> sums = add(x = data, y = given)",
                "tensor<fp32, [1, 6]> y = softmax(x = sums)",
            ],
            "additive_mask",
            {0},
        ),
        ("tensor<int32, [1]>", [f"tensor<bool, [6]> y = less(x = {STEPS}, y = given)"], "length", {6}),
        (
            "tensor<int32, [1]>",
            [f"tensor<fp32, [2]> y = slice_by_size(begin = given, size = {TWO}, x = {TABLE})"],
            "position",
            {0},
        ),
        (
            "tensor<int32, [1]>",
            [
                f"tensor<fp32, [1]> place = gather(indices = given, x = {TABLE})",
                f"tensor<fp32, [2]> part = slice_by_size(begin = given, size = {TWO}, x = {TABLE})",
                "tensor<fp32, [2]> y = add(x = part, y = place)",
            ],
            "position",
            {0},
        ),
    ],
    ids=[
        "ids",
        "shifted ids as floats",
        "mask",
        "padding mask",
        "additive mask",
        "length",
        "position",
        "position that is also an index",
    ],
)
def test_an_input_gets_values_that_suit_its_use(module_daemon, tmp_path, given, statements, role, values):
    summary, used = chosen(module_daemon, model_using(tmp_path, given, statements))
    assert (summary["source"], summary["role"], summary["range"]) == (
        "inferred",
        role,
        [min(values), max(values)],
    )
    assert set(used.flat) == values


@pytest.fixture
def lookup(tmp_path):
    return model_using(
        tmp_path,
        "tensor<int32, [2, 50]>",
        [f"tensor<fp32, [2, 50]> y = gather(indices = given, x = {TABLE})"],
    )


@pytest.mark.parametrize(("source", "values"), [({"constant": 3}, {3}), ({"range": [1, 2]}, {1, 2})])
def test_a_user_s_values_come_before_inferred_ones(module_daemon, lookup, source, values):
    summary, used = chosen(module_daemon, lookup, inputs={"given": source})
    assert (summary["source"], set(used.flat)) == (*source, values)


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", ">i2", "<u4", "i8", ">u8", "f2", ">f4", "f8"])
@pytest.mark.parametrize(("order", "version"), [("C", (1, 0)), ("F", (2, 0)), ("F", (3, 0))])
def test_any_numeric_npy_file_gives_the_same_input(module_daemon, lookup, dtype, order, version):
    values, file = np.random.default_rng(0).integers(0, 2, (2, 50)), io.BytesIO()
    np.lib.format.write_array(file, values.astype(dtype, order=order), version)
    summary, used = chosen(
        module_daemon, lookup, cold=False, inputs={"given": {"blob": module_daemon.put_blob(file.getvalue())}}
    )
    assert (summary["source"], used.tolist()) == ("file", values.tolist())


def test_the_report_says_what_was_used(module_daemon, lookup):
    assert "given 0 to 4 (as indices)" in module_daemon.cli("profile", lookup, *QUICK_FLAGS).stdout


def test_all_shapes_measures_each_enumerated_shape_in_a_history_of_its_own(module_daemon, tmp_path):
    path = coreml_models.enumerated(tmp_path)
    jobs = module_daemon.cli_json(
        "job-list", "profile", path, "--all-shapes", "--save-outputs", tmp_path / "out", *QUICK_FLAGS
    )["jobs"]
    assert sorted(only_measurement(job)["outputs"][0]["shape"] for job in jobs) == [[1, 4], [1, 16], [1, 64]]
    assert np.load(tmp_path / "out/1x64/y.npy").shape == (1, 64)
    assert len(module_daemon.get("/v1/history?benchmark=enumerated").json()["series"]) == 3


def test_a_shape_is_chosen_within_its_range(module_daemon, tmp_path):
    path = coreml_models.ranged(tmp_path, 100)
    for options, shape in [({}, [1, 8]), ({"shapes": {"x": [1, 100]}}, [1, 100])]:
        assert only_measurement(module_daemon.profile(path, **options))["outputs"][0]["shape"] == shape
    assert "[1, 2 to 100]" in module_daemon.post_job(path, shapes={"x": [1, 101]}).problem(
        422, "invalid_input"
    )


@pytest.mark.parametrize(
    ("given", "shapes"),
    [({"tokens": [1, 5]}, [[1, 5], [1, 5, 5]]), ({"mask": [1, 2, 20]}, [[1, 2], [1, 2, 20]])],
)
def test_one_shape_sets_the_inputs_that_go_with_it(module_daemon, tmp_path, given, shapes):
    defaults = '("DefaultShapes", {{"tokens", [1, 1]}, {"mask", [1, 1, 1]}})'
    ranges = '("RangeDims", {{"tokens", [[1, 1], [1, 99]]}, {"mask", [[1, 1], [1, 99], [1, 99]]}})'
    entry = "tuple<string, dict<string, {}>>".format
    kind = f"tuple<{entry('tensor<int32, [?]>')}, {entry('list<tensor<int32, [2]>, ?>')}>"
    path = mil_text.write(
        tmp_path / "a.mil",
        "tensor<fp32, [1, ?]> tokens, tensor<fp32, [1, ?, ?]> mask",
        ["tensor<fp32, [1, 1, ?]> y = matmul(x = tokens, y = mask)"],
        attributes=f"[FlexibleShapeInformation = {kind}(({defaults}, {ranges}))] ",
    )
    assert [
        one["shape"] for one in only_measurement(module_daemon.profile(path, shapes=given))["inputs"]
    ] == shapes
    detail = module_daemon.profile(path, shapes={"tokens": [1, 3], "mask": [1, 4, 4]})["error"]["detail"]
    assert '"tokens" had the shape [1, 3]' in detail
