"""Fallback, predicted from the graph."""

import json

import pytest
from harness import EXAMPLE, ROOT, WAIT
from sample_models import coreml_models, mil_text

CHIPS = [*(f"m{number}" for number in range(1, 7)), *(f"a{number}" for number in range(14, 20))]
ANE_CHECK = ROOT / "examples/ane-check.mlpackage"
IMAGE = "tensor<fp16, [1, 256, 64, 64]>"


def weight(*shape):
    return mil_text.weight("fp16", shape)


def convolution(result, source):
    return f"{IMAGE} {result} = conv(weight = {weight(256, 256, 3, 3)}, x = {source})"


def reasons_of(fallback):
    return {reason["code"]: reason for reason in fallback["reasons"]}


@pytest.fixture
def between_convolutions(tmp_path):
    """Writes a model without weights, whose statements take `a` and make `b`."""
    return lambda *statements, name="model": mil_text.write(
        tmp_path / f"{name}.mil", f"{IMAGE} x", [convolution("a", "x"), *statements, convolution("y", "b")]
    )


def test_a_large_float16_model_moves_and_a_small_one_stays(module_daemon, tmp_path):
    large = module_daemon.predict(ANE_CHECK)
    assert (large["source"], large["chip"], large["placement"]["by_count"]["ane"], large["reasons"]) == (
        "predicted",
        "m4",
        100,
        [],
    )
    small = module_daemon.predict(coreml_models.pipeline(tmp_path), ops=True)
    assert [(op["stage"], op["device"], op["ane_supported"], op["reason"]) for op in small["operations"]] == [
        (stage, "cpu", True, "cheaper_on_cpu") for stage in ("model0", "model1")
    ]


def test_root_causes_stand_apart_from_the_ops_that_they_drag_along(module_daemon, between_convolutions):
    path = between_convolutions(
        f"{IMAGE} first = tan(x = a)", f"{IMAGE} caught = relu(x = first)", f"{IMAGE} b = cumsum(x = caught)"
    )
    fallback = module_daemon.predict(path)
    root, dragged = fallback["reasons"]
    assert (root["code"], root["kind"], root["op_types"], root["ops"]) == (
        "unsupported_op",
        "root",
        {"cumsum": 1, "tan": 1},
        ["first", "b"],
    )
    assert (root["message"], root["confidence"], root["ane_percent_if_fixed"]) == (
        'Unsupported MIL operation "tan".',
        "high",
        100,
    )
    assert "triangle of ones" in root["fix"]
    assert root["estimated_cpu_ms"] is None
    assert (dragged["code"], dragged["kind"], dragged["ops"]) == ("dragged_along", "dragged", ["caught"])
    assert [(one["device"], one["count"], one["first_op"]) for one in fallback["segments"]] == [
        ("ane", 1, "a"),
        ("cpu", 3, "first"),
        ("ane", 1, "y"),
    ]
    assert fallback["device_switches"] == 2


def test_an_op_with_two_causes_is_not_freed_by_fixing_one(module_daemon, between_convolutions):
    wide = IMAGE.replace("fp16", "fp32")
    path = between_convolutions(
        f"{wide} up = cast(x = a)",
        f"{wide} one = exp(x = up)",
        f"{wide} both = tan(x = one)",
        f"{IMAGE} b = cast(x = both)",
    )
    reasons = reasons_of(module_daemon.predict(path))
    assert {code: round(reason["ane_percent_if_fixed"] * 6 / 100) for code, reason in reasons.items()} == {
        "unsupported_op": 4,
        "float32": 5,
    }


def test_a_cause_behind_another_is_listed_and_is_not_new_once_it_shows(module_daemon, between_convolutions):
    def model(dtype):
        return between_convolutions(
            f"{IMAGE.replace('fp16', dtype)} b = conv(weight = {weight(256, 256, 1, 33)}, x = a)", name=dtype
        )

    assert module_daemon.predict(model("fp32"))["further_causes"] == {"conv_kernel": 1}
    causes = module_daemon.cli_json("fallback", "fallback", model("fp16"), "--base", model("fp32"))["base"][
        "causes"
    ]
    assert [(cause["code"], cause["status"]) for cause in causes] == [
        ("float32", "gone"),
        ("conv_kernel", "unchanged"),
    ]


def test_flexible_attention_is_costed_at_its_default_shape(module_daemon, tmp_path):
    defaults = (
        'tuple<tuple<string, dict<string, tensor<int32, [?]>>>>((("DefaultShapes", {{"x", [1, 512, 256]}})))'
    )
    statements = [
        "tensor<fp16, [1, ?, ?]> scores = matmul(transpose_y = bool(true), x = x, y = x)",
        "tensor<fp16, [1, ?, 256]> y = matmul(x = scores, y = x)",
    ]
    path = mil_text.write(
        tmp_path / "a.mil",
        "tensor<fp16, [1, ?, 256]> x",
        statements,
        attributes=f"[FlexibleShapeInformation = {defaults}] ",
    )
    assert module_daemon.predict(path)["placement"]["by_count"]["ane"] == 100


@pytest.mark.parametrize(
    ("operation", "is_supported"),
    [
        ("max_pool(kernel_sizes = tensor<int32, [2]>([64, 64]), x = a)", True),
        (f"conv_transpose(weight = {weight(256, 256, 1, 101)}, x = a)", True),
        ("slice_by_index(stride = tensor<int32, [4]>([1, 1, 1, -1]), x = a)", False),
    ],
)
def test_a_use_that_was_never_recorded_has_low_confidence(
    module_daemon, between_convolutions, operation, is_supported
):
    op = module_daemon.predict(between_convolutions(f"{IMAGE} b = {operation}"), ops=True)["operations"][1]
    assert (op["ane_supported"], op["confidence"]) == (is_supported, "low")


def test_a_gate_is_never_passed_or_failed_in_place_of_an_error(module_daemon, relu):
    module_daemon.cli("fallback", EXAMPLE, "--min-ane-percent", "nan", status=2)
    assert (
        "Gate failed" in module_daemon.cli("fallback", EXAMPLE, relu, "--min-ane-percent", 5, status=2).stderr
    )


def test_compute_units_that_cannot_be_predicted_are_noted(module_daemon):
    job = module_daemon.profile(EXAMPLE, kind="fallback", compute_units=["cpu_only"])
    assert "are not used" in job["result"]["fallback"]["notes"][0]


def test_an_op_that_the_converter_left_in_float32_is_freed_by_its_rewrite(
    module_daemon, between_convolutions
):
    wide = IMAGE.replace("fp16", "fp32")
    path = between_convolutions(
        f"{wide} up = cast(x = a)", f"{wide} left = lstm(x = up)", f"{IMAGE} b = cast(x = left)"
    )
    assert reasons_of(module_daemon.predict(path))["unsupported_op"]["ane_percent_if_fixed"] == 100


def test_an_op_type_with_no_evidence_is_reported_as_unknown(module_daemon, between_convolutions):
    fallback = module_daemon.predict(between_convolutions(f"{IMAGE} b = shimmer(x = a)"), ops=True)
    assert [(reason["code"], reason["kind"]) for reason in fallback["reasons"]] == [
        ("no_evidence", "unknown")
    ]
    assert [op["ane_supported"] for op in fallback["operations"]] == [True, None, True]


def test_the_chip_decides_the_rules_and_their_confidence(module_daemon, between_convolutions):
    path = between_convolutions(f"{IMAGE} b = sin(x = a)")
    fallbacks = module_daemon.predict(path, chip="all", ops=True)["fallbacks"]
    assert [
        (one["chip"], one["operations"][1]["ane_supported"], one["operations"][1]["confidence"])
        for one in fallbacks[:6]
    ] == [
        ("m1", False, "high"),
        ("m2", False, "high"),
        ("m3", True, "medium"),
        ("m4", True, "high"),
        ("m5", True, "medium"),
        ("m6", True, "low"),
    ]
    lines = module_daemon.cli("fallback", path, "--chip", "all").stdout.splitlines()
    assert lines[1].split() == [chip.upper() for chip in CHIPS]
    assert ["not_on_this_chip", *"11----11----"] in [line.split() for line in lines]
    assert module_daemon.cli("fallback", path, "--chip", "all", "--base", path).stdout.count("unchanged") == 4


@pytest.mark.parametrize(
    ("result", "cause"), [("updated", "standalone_slice_update"), ("again", "cheaper_on_cpu")]
)
def test_a_slice_update_is_supported_only_on_its_way_into_a_state(module_daemon, tmp_path, result, cause):
    row = "tensor<fp16, [1, 32]>"
    statements = [
        f"{row} old = read_state(input = s)",
        f"{row} updated = slice_update(update = x, x = old)",
        "write_state(data = updated, input = s)",
        f"{row} again = read_state(input = s)",
        f"{row} y = relu(x = {result})",
    ]
    fallback = module_daemon.predict(
        mil_text.write(tmp_path / "a.mil", f"{row} x, state<{row}> s", statements), ops=True
    )
    assert fallback["operations"][1]["reason"] == cause


def test_the_ops_inside_a_branch_are_counted_and_stay_with_it(module_daemon, tmp_path):
    operations = module_daemon.predict(coreml_models.branching(tmp_path), ops=True)["operations"]
    assert {op["type"]: op["ane_supported"] for op in operations}.items() >= {
        "cond": False,
        "sin": True,
        "cos": True,
    }.items()
    assert {op["device"] for op in operations} == {"cpu"}


def test_names_change_nothing(module_daemon, between_convolutions):
    def verdicts(name):
        path = between_convolutions(
            f"{IMAGE} {name} = relu(x = a)", f"{IMAGE} b = tan(x = {name})", name=name
        )
        return [op | {"name": ""} for op in module_daemon.predict(path, ops=True)["operations"]]

    assert verdicts("lstm_int32_fp32") == verdicts("plain")


def test_a_prediction_does_not_wait_in_the_queue_and_is_made_once(faulty_daemon, worker):
    with faulty_daemon.queue_held():
        faulty_daemon.submit(EXAMPLE)
        job = faulty_daemon.post_job(EXAMPLE, kind="fallback", chip="m2").json(200)
        worker.path.unlink()
        assert job["result"]["fallback"] == faulty_daemon.predict(EXAMPLE, chip="m2")
    assert (job["state"], job["result"]["measurements"], job["result"]["fallback"]["chip"]) == (
        "succeeded",
        [],
        "m2",
    )
    assert "not measured" in faulty_daemon.get(f"/v1/jobs/{job['id']}/report", WAIT).body.decode()
    assert faulty_daemon.get("/v1/history?metric=ane_percent").json()["series"] == []


def test_base_shows_the_causes_that_are_gone_new_and_unchanged(module_daemon, between_convolutions):
    shared_cause = f"{IMAGE} b = tan(x = c)"
    old = between_convolutions(
        f"{IMAGE} c = max_pool(kernel_sizes = tensor<int32, [2]>([9, 9]), x = a)", shared_cause, name="old"
    )
    new = between_convolutions(
        f"{IMAGE} c = conv(weight = {weight(256, 256, 1, 17)}, x = a)", shared_cause, name="new"
    )
    base = module_daemon.cli_json("fallback", "fallback", new, "--base", old)["base"]
    assert {cause["code"]: cause["status"] for cause in base["causes"]} == {
        "pool_kernel": "gone",
        "conv_kernel": "new",
        "unsupported_op": "unchanged",
    }
    assert module_daemon.predict(new, base=module_daemon.add_model(old)["id"])["base"] == base


@pytest.mark.parametrize(
    ("flag", "bound", "status"),
    [
        ("--min-ane-percent", 66, 0),
        ("--min-ane-percent", 67, 3),
        ("--max-cpu-ops", 1, 0),
        ("--max-cpu-ops", 0, 3),
    ],
)
def test_a_gate_fails_with_status_3(module_daemon, between_convolutions, flag, bound, status):
    done = module_daemon.cli(
        "fallback", between_convolutions(f"{IMAGE} b = tan(x = a)"), flag, bound, status=status
    )
    assert (flag in done.stderr) == (status == 3)


def test_a_function_can_be_chosen(module_daemon, tmp_path):
    path = coreml_models.multifunction(tmp_path)
    assert "tanh" in module_daemon.predict(path, function="decode")["reasons"][0]["op_types"]
    assert "tanh" not in module_daemon.predict(path)["reasons"][0]["op_types"]
    assert (
        "It has: prefill, decode."
        in module_daemon.cli("fallback", path, "--function", "decoder", status=2).stderr
    )


def test_an_unknown_chip_lists_the_known_ones(module_daemon):
    target = f"/v1/models/{module_daemon.add_model(EXAMPLE)['id']}/fallback?chip=m9"
    for message in (
        module_daemon.get(target).problem(400, "invalid_request"),
        module_daemon.post_job(EXAMPLE, kind="fallback", chip="m10").problem(400, "invalid_request"),
        module_daemon.cli("fallback", EXAMPLE, "--chip", "a13", status=2).stderr,
    ):
        assert ", ".join(CHIPS) in message


def test_what_is_no_ml_program_is_refused(module_daemon, relu, tmp_path):
    for path in (
        relu,
        coreml_models.interface_only(tmp_path, lambda add_input, _: add_input("x").doubleType.SetInParent()),
    ):
        assert "only for ML Programs" in module_daemon.cli("fallback", path, status=2).stderr


def test_a_name_cannot_drive_the_terminal(module_daemon, between_convolutions):
    report = module_daemon.cli(
        "fallback", between_convolutions(f"{IMAGE} b = tan(x = a)", name="red\x1b[31m"), "--ops"
    ).stdout
    assert "red\\x1b[31m" in report


def test_every_rule_has_its_chips_its_evidence_and_a_cause_that_the_manual_lists():
    rules, causes = (
        json.loads((ROOT / f"core/fallback/{name}.json").read_text()) for name in ("rules", "causes")
    )
    codes = {cause["code"] for cause in causes}
    for rule in rules:
        assert set(rule.get("seen_on", [])) <= set(rule["chips"]) <= set(CHIPS), rule
        assert rule["evidence"], rule
        assert rule.get("cause") in codes | {None}, rule
    assert [
        code for code in codes if f"`{code}`" not in (ROOT / "docs/reference/fallback.md").read_text()
    ] == []
