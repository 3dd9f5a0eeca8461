"""Fallback, as Core ML reports it, through the test double."""

import re

import pytest
from harness import EXAMPLE, WAIT
from sample_models.recordings import recorded_rows
from stand_ins.coreml_double import fault

# A piece of each message that real Macs gave, and its cause.
CAUSES = {
    "Unsupported tensor data type: int32": "int32",
    "Unable to resolve": "unresolved_input",
    "gather index": "gather_index",
    "Unsupported MIL operation": "unsupported_op",
    "fp32": "float32",
    "kSin": "not_on_this_chip",
    "large kernel": "conv_kernel",
    "Pool kernel": "pool_kernel",
    "Tensor dimensions": "tensor_too_large",
    "Tensor width": "tensor_too_large",
    "Kmem": "matmul_too_large",
    "Output type int32": "int32",
    "box_indices": "int32",
    "parameter start": "runtime_parameter",
    "uANE": "unsupported_op",
    "not implemented": "unsupported_op",
    "slice_update": "standalone_slice_update",
    "'tile'": "unsupported_type",
    "Data-dependent": "flexible_shape",
    "FlexibleShapeInfo": "flexible_shape",
    "ANECCompile": "compile_failed",
}


def groups_of(fallback):
    return {reason["code"]: reason["op_types"] for reason in fallback["reasons"]}


def test_a_job_asks_for_the_plan_and_checks_the_prediction(mac, double):
    double.change_op("relu_1_cast_fp16", supported=["cpu"], refusal="Something new", weight=0.6)
    job = mac.post_job(EXAMPLE, WAIT, kind="fallback", engine="coreml", ops=True).json()
    fallback = job["result"]["fallback"]
    assert (fallback["source"], fallback["test_double"], fallback["compute_units"]) == (
        "measured",
        True,
        "cpu_and_neural_engine",
    )
    assert [(one["code"], one["message"], one["estimated_cpu_ms"]) for one in fallback["reasons"]] == [
        ("other_rejection", "Something new", 0.6),
        ("unsupported_op", 'Unsupported MIL operation "lstm"', 0.5),
    ]
    total = fallback["counts"]["total"]
    assert (
        fallback["agreement"].items()
        >= {"compared": total, "same_support": total - 1, "explained": 2, "same_cause": 1}.items()
    )
    assert [
        op["name"] for op in fallback["operations"] if op["ane_supported"] != op["predicted"]["ane_supported"]
    ] == ["relu_1_cast_fp16"]
    assert (double.journal("predict"), job["request"]["cold"]) == ([], False)
    assert "TEST DOUBLE" in mac.get(f"/v1/jobs/{job['id']}/report").body.decode()
    assert "operations" not in mac.get(f"/v1/jobs/{job['id']}?ops=false").json()["result"]["fallback"]


def test_the_recorded_mobilenet_gives_one_float32_group(mac, double, shared):
    recording = shared / "recordings/freedomtan-mobilenet/without_compute_plan_output.txt"
    _, *rows = recorded_rows(recording.read_text())
    devices = {"ane": "ane", "mps_graph": "gpu", "bnns": "cpu", "classic_cpu": "cpu"}
    double.set(recording=str(recording))
    double.plan(
        [
            {
                "type": kind,
                "outputs": [name],
                "supported": ["cpu"],
                "device": devices[detail["selected_backend"]],
            }
            for name, kind, detail in rows
        ]
    )
    fallback = mac.measure_fallback(EXAMPLE)
    assert groups_of(fallback) == {"float32": {"add": 1, "cast": 2, "mul": 1}}
    estimates = [detail["estimated_ms"] for *_, detail in rows if detail["selected_backend"] != "ane"]
    on_cpu = [times.get("bnns", times["classic_cpu"]) for times in estimates]
    assert fallback["reasons"][0]["estimated_cpu_ms"] == pytest.approx(sum(on_cpu))
    assert [(one["device"], one["count"]) for one in fallback["segments"]] == [
        ("cpu", 3),
        ("ane", 114),
        ("cpu", 1),
    ]


def test_every_recorded_message_lands_in_its_cause(mac, double, shared):
    notes = (shared / "apple/ane-rules.md").read_text()
    messages = re.findall(
        r"^[|-] `([^`]+)`", notes[notes.index("## 2.") : notes.index("Labels made by")], re.MULTILINE
    )
    assert len(messages) == 25
    double.reject_with(messages)
    expected = [next(cause for piece, cause in CAUSES.items() if piece in message) for message in messages]
    assert [op["reason"] for op in mac.measure_fallback(EXAMPLE)["operations"]] == expected


def test_names_and_sizes_in_a_message_do_not_split_or_mislead(mac, double):
    double.reject_with(
        [f"Invalid Pool kernel width ({width})" for width in (9, 15)]
        + ['Unable to resolve operation input "int32_fp32".']
    )
    assert groups_of(mac.measure_fallback(EXAMPLE)) == {
        "pool_kernel": {"relu": 2},
        "unresolved_input": {"relu": 1},
    }


def test_supported_ops_are_told_apart_by_why_they_stayed(mac, double):
    anywhere = {"supported": ["cpu", "gpu", "ane"], "weight": 0.01}
    double.plan(
        [
            {"type": "ios17.cast", "device": "cpu", "refusal": "Tensor buffer live-in not created: int32"}
            | anywhere,
            {"type": "ios17.conv", "device": "gpu"} | anywhere,
            {"type": "ios16.constexpr_lut_to_dense"},
            {"type": "ios17.add"},
        ]
    )
    fallback = mac.measure_fallback(EXAMPLE, compute_units=["all"])
    assert groups_of(fallback) == {"cheaper_on_cpu": {"cast": 1}, "cheaper_on_gpu": {"conv": 1}}
    assert (
        fallback["gpu_ops"],
        fallback["counts"]["total"],
        fallback["placement"]["ops_without_device"],
    ) == (["op_1"], 2, 1)


def test_where_the_private_api_is_silent_the_reason_is_unknown(mac, double):
    double.set(missing=["segmentationAnalyticsAndReturnError:"])
    fallback = mac.measure_fallback(EXAMPLE)
    assert groups_of(fallback) == {"unknown_reason": {"lstm": 1}}
    assert (fallback["reasons"][0]["estimated_cpu_ms"], len(fallback["notes"])) == (None, 1)


def test_a_neural_network_is_measured_but_not_predicted(mac, double, shared):
    path = shared / "models/nn-tiny-drawing/TinyDrawingEmbedding.mlmodel"
    double.expect(path)
    fallback = mac.cli_json("fallback", "fallback", path)
    assert (fallback["source"], fallback["placement"]["by_count"]["ane"], "agreement" in fallback) == (
        "measured",
        100,
        False,
    )
    assert "only for ML Programs" in mac.cli("fallback", path, "--predict", status=2).stderr


@pytest.mark.parametrize(
    ("flags", "source"), [([], "measured"), (["--predict"], "predicted"), (["--chip", "M1"], "predicted")]
)
def test_the_command_measures_unless_told_to_predict(mac, flags, source):
    fallback = mac.cli_json("fallback", "fallback", EXAMPLE, "--base", EXAMPLE, *flags)
    assert fallback["source"] == source
    assert {cause["status"] for cause in fallback["base"]["causes"]} == {"unchanged"}


def test_a_mac_without_a_neural_engine_predicts(double, start_mac):
    double.set(devices=["gpu", "cpu"])
    assert start_mac().cli_json("fallback", "fallback", EXAMPLE)["source"] == "predicted"


def test_a_plan_that_hangs_fails_the_job_at_its_own_limit(mac, double):
    double.set(faults=[fault("plan", "hang")])
    done = mac.cli("fallback", EXAMPLE, "--plan-timeout", 0.5, status=1)
    assert (done.stdout, "0.5 s. You can raise --plan-timeout, up" in done.stderr) == ("", True)
