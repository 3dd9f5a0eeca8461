"""A candidate against its base, live and from stored jobs."""

import os
import shutil
import signal

import psutil
import pytest
from harness import EXAMPLE, WAIT
from sample_models.model_builders import save_onnx
from stand_ins.coreml_double import ON_ANE, fault

QUICK_PAIRS = ["--engine", "onnxruntime", "--pairs", 4, "-n", 10, "--warmup-s", 0]
STEADY = [10] * 8


@pytest.fixture
def old(tmp_path):
    return save_onnx(tmp_path / "old.onnx")


@pytest.fixture
def new(tmp_path):
    """It gives the same outputs as `old` for inputs from 0 to 1, so only its times differ."""
    return save_onnx(tmp_path / "new.onnx", "Abs")


def row_of(document, metric="predict_ms"):
    (row,) = (one for one in document["comparisons"] if one["metric"] == metric)
    return row


def test_real_processes_are_compared_in_pairs(daemon, old, new):
    job = daemon.compare(
        old,
        new,
        iterations=20,
        samples=True,
        engine_options={"threads": 1},
        floors={"predict_ms": {"absolute": 100}},
    )
    result = job["result"]
    assert [one["metric"] for one in result["comparisons"]] == [
        "predict_ms",
        "warm_compile_ms",
        "peak_memory_bytes",
        "size_bytes",
    ]
    assert (
        result["comparison"].items()
        >= {
            "verdict": "unchanged",
            "method": "interleaved",
            "op_count_changes": {"Relu": -1, "Abs": 1},
        }.items()
    )
    for (measurement,) in (result["measurements"], result["base_measurements"]):
        assert [len(launch["predict_ms"]) for launch in measurement["launches"]] == [20] * 4
    assert job["request"]["base"] == {"id": daemon.add_model(old)["id"], "name": "old"}
    assert daemon.get("/v1/history").json()["series"] == []
    assert "not Core ML's timings" in daemon.get(f"/v1/jobs/{job['id']}/report").body.decode()


def test_the_two_sides_take_turns_in_balanced_order(faulty_daemon, worker, old, new):
    worker.script_times(old=STEADY, new=STEADY)
    faulty_daemon.compare(old, new, pairs=2)
    turns = [line.split() for line in (worker.folder / "turns").read_text().splitlines()[:20]]
    assert [int(number) for _, number in turns] == sorted([*range(10)] * 2)
    leaders = [name for name, _ in turns[::2]]
    assert leaders.count("old.times") == 5
    assert leaders not in (sorted(leaders), leaders[:2] * 5)


@pytest.mark.parametrize(
    ("times", "options", "verdict", "confirmed"),
    [
        ([11, 11.1, 10.9, 11] * 2, {}, "regressed", True),
        ([11, 11.1, 10.9, 11, 10, 10.1, 9.9, 10], {}, "inconclusive", False),
        ([9, 9.1, 8.9, 9], {}, "improved", None),
        ([10.1, 10.11, 10.09, 10.1], {}, "unchanged", None),
        ([8, 13, 9, 12], {}, "inconclusive", None),
        ([11, 11.1, 10.9, 11], {"floors": {"predict_ms": {"percent": 15}}}, "unchanged", None),
        ([11, 11.1, 10.9, 11], {"floors": {"predict_ms": {"absolute": 1.5}}}, "unchanged", None),
        ([11, 11.1, 10.9, 11] * 2, {"interleave": False}, "regressed", True),
    ],
)
def test_a_verdict_needs_the_interval_the_floors_and_a_confirmation(
    faulty_daemon, worker, old, new, times, options, verdict, confirmed
):
    worker.script_times(old=STEADY, new=times)
    result = faulty_daemon.compare(old, new, **options)["result"]
    row = row_of(result)
    assert (
        result["comparison"]["verdict"],
        row["verdict"],
        row.get("confirmation", {}).get("confirmed"),
    ) == (verdict, verdict, confirmed)
    assert row["ci95"][0] < row["ratio"] < row["ci95"][1]
    assert result["comparison"]["method"] == ("sequential" if "interleave" in options else "interleaved")
    assert (worker.folder / "new.times").read_text() == ""


def test_a_p_value_is_corrected_for_the_number_of_comparisons(faulty_daemon, worker, old, new):
    worker.script_times(old=STEADY, new=[10.2, 10.5, 10.7, 11])
    row = row_of(faulty_daemon.compare(old, new)["result"])
    assert (row["ci95"][0] > 1, row["p_value"] > 0.05, row["verdict"]) == (True, True, "inconclusive")


def test_the_command_exits_with_3_on_a_regression_and_says_what_it_could_have_seen(
    faulty_daemon, worker, old, new
):
    worker.script_times(old=STEADY * 3, new=[12] * 8 + [8, 13, 9, 12] + [1, 99, 2, 90])
    report = faulty_daemon.cli("compare", old, new, *QUICK_PAIRS, status=3).stdout
    assert "new against old: regressed" in report
    assert "confirmed by fresh pairs (+20.0%)" in report
    assert (
        "too noisy to detect a rise" in faulty_daemon.cli("compare", old, new, *QUICK_PAIRS, status=5).stdout
    )
    assert (
        "too noisy to show any change"
        in faulty_daemon.cli("compare", old, new, *QUICK_PAIRS, status=5).stdout
    )


def test_another_metric_can_be_the_gate(daemon, old, tmp_path):
    larger = save_onnx(tmp_path / "larger.onnx", output="y" * 50)
    (job,) = daemon.cli_json(
        "job-list", "compare", old, larger, *QUICK_PAIRS, "--gate", "size_bytes", status=3
    )["jobs"]
    assert row_of(job["result"], "size_bytes")["ratio"] == larger.stat().st_size / old.stat().st_size


def test_a_gate_that_was_not_measured_does_not_pass(daemon, old):
    summary = daemon.compare(old, old, pairs=2, gates=["size_bytes", "ane_percent"])["result"]["comparison"]
    assert (summary["verdict"], "ane_percent is a gate" in summary["warnings"][-1]) == ("inconclusive", True)


def test_a_base_that_names_the_same_engine_keeps_its_options(faulty_daemon, worker, old):
    worker.before("prime", 'grep -c \'"threads":1\' "$2" >>"$folder/threads"')
    options = ["--pairs", 2, "-n", 10, "--warmup-s", 0, "--floor-ms", 100, "--threads", 1]
    faulty_daemon.cli("compare", old, old, *options, "--base-engine", "onnxruntime")
    assert (worker.folder / "threads").read_text().split() == ["1", "1"]


def test_the_base_can_be_a_commit_that_was_measured(daemon, old, new):
    daemon.profile(old, context={"benchmark": "net", "commit": "a1"})
    options = {"kind": "compare", "pairs": 2, "context": {"benchmark": "net"}}
    assert (
        daemon.profile(new, base={"commit": "a1"}, **options)["result"]["comparison"]["base"]["name"] == "old"
    )
    assert '"b2"' in daemon.post_job(new, base={"commit": "b2"}, **options).problem(404, "not_found")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "compare"}, "go together"),
        ({"base": {"commit": "a"}}, "go together"),
        ({"kind": "compare", "base": {"commit": "a"}, "cold": True}, "`cold`"),
        ({"floors": {"predict": {}}}, '"predict_ms"?'),
    ],
)
def test_a_request_that_is_no_comparison_is_refused(module_daemon, relu, options, cause):
    assert cause in module_daemon.post_job(relu, **options).problem(400, "invalid_request")


def test_on_request_the_candidates_outputs_are_held_against_the_bases(daemon, old, new, tmp_path):
    renamed = shutil.copyfile(old, tmp_path / "renamed.onnx")
    for candidate, agree in ((renamed, True), (save_onnx(tmp_path / "tanh.onnx", "Tanh"), False)):
        comparison = daemon.compare(old, candidate, pairs=2, accuracy=True)["result"]["comparison"]
        assert [one["agree"] for one in comparison["agreement"]] == [agree]
        assert any("do not agree" in warning for warning in comparison["warnings"]) != agree
    assert "agreement" not in daemon.compare(old, new, pairs=2, gates=["predict_ms"])["result"]["comparison"]


def test_inputs_of_other_shapes_are_pointed_out(daemon, tmp_path):
    short, long = (save_onnx(tmp_path / f"{size}.onnx", shape=(1, size)) for size in (4, 8))
    warnings = daemon.compare(short, long, pairs=2, accuracy=True)["result"]["comparison"]["warnings"]
    assert 'The set of input shapes differs: {"x":[1,4]} and then {"x":[1,8]}.' in warnings


def test_a_side_that_fails_is_named(daemon, old, tmp_path):
    broken = save_onnx(tmp_path / "broken.onnx", "Shimmer")
    assert daemon.compare(broken, old)["error"]["detail"].startswith("The base failed.")
    assert "The candidate failed." in daemon.cli("compare", old, broken, *QUICK_PAIRS, status=1).stdout


@pytest.mark.parametrize(("ending", "code"), [("cancel", "canceled"), ("kill", "worker_crashed")])
def test_both_processes_end_with_the_job(daemon, old, new, ending, code):
    job_id = daemon.submit(new, kind="compare", base={"path": str(old)}, pairs=100, warmup_s=0.5)
    stages = (event.get("progress", {}).get("stage") for event in daemon.events(job_id))
    for _ in range(2):
        assert "predict" in stages
    workers = psutil.Process(daemon.process.pid).children()
    assert len(workers) == 2
    if ending == "cancel":
        daemon.post(f"/v1/jobs/{job_id}/cancel")
    else:
        os.kill(min(workers, key=lambda one: one.create_time()).pid, signal.SIGKILL)
    assert daemon.wait(job_id)["error"]["code"] == code
    assert not any(one.is_running() for one in workers)


def test_ops_that_changed_device_are_named(mac):
    base = {"path": str(EXAMPLE), "compute_units": ["cpu_and_neural_engine"]}
    job = mac.profile(
        EXAMPLE,
        engine="coreml",
        kind="compare",
        base=base,
        pairs=2,
        compute_units=["cpu_only"],
        gates=["ane_percent"],
    )
    summary = job["result"]["comparison"]
    assert (summary["verdict"], summary["same_model"], summary["test_double"]) == ("regressed", True, True)
    assert {
        "name": "relu_1_cast_fp16",
        "type": "relu",
        "compute_units": "cpu_only",
        "from": "ane",
        "to": "cpu",
    } in summary["moved_ops"]
    assert "lstm" not in [op["type"] for op in summary["moved_ops"]]


def test_a_setting_that_breaks_leaves_the_others_and_no_clean_verdict(mac, double, tmp_path):
    double.set(faults=[fault("predict", "error", "No", ON_ANE["compute_units"])])
    copy = shutil.copytree(EXAMPLE, tmp_path / "copy.mlpackage")
    result = mac.compare(
        EXAMPLE,
        copy,
        engine="coreml",
        pairs=2,
        compute_units=["cpu_and_neural_engine", "cpu_only"],
        gates=["size_bytes"],
    )["result"]
    assert [one["status"] for one in result["measurements"]] == ["failed", "ok"]
    assert (result["comparison"]["verdict"], len(result["comparison"]["warnings"])) == ("inconclusive", 1)
    mac.cli(
        "compare",
        EXAMPLE,
        copy,
        "--pairs",
        2,
        "-n",
        10,
        "--warmup-s",
        0,
        "-u",
        "all,cpu_and_neural_engine",
        status=1,
    )

    half = mac.profile(
        EXAMPLE, engine="coreml", launches=2, compute_units=["cpu_only", "cpu_and_neural_engine"]
    )
    double.set(faults=[])
    whole = mac.profile(
        EXAMPLE, engine="coreml", launches=2, compute_units=["cpu_only", "cpu_and_neural_engine"]
    )
    assert "only the base has timings" in stored(mac, whole, half).json()["comparison"]["warnings"][-1]


def stored(daemon, base, candidate, query=""):
    return daemon.get(f"/v1/compare?base={base['id']}&candidate={candidate['id']}{query}")


def test_stored_jobs_are_compared_by_their_launches(faulty_daemon, worker, old, new):
    worker.script_times(old=[10, 10.1, 9.9, 10], new=[12, 12.1, 11.9, 12])
    base, candidate = (
        faulty_daemon.profile(old, launches=3),
        faulty_daemon.profile(new, launches=3, engine_options={"threads": 1}),
    )
    answer = stored(faulty_daemon, base, candidate).json()
    assert (answer["comparison"]["verdict"], answer["comparison"]["method"]) == ("regressed", "unpaired")
    assert row_of(answer)["ratio"] == pytest.approx(1.2, abs=0.001)
    assert "engine options differs" in " ".join(answer["comparison"]["warnings"])
    assert faulty_daemon.cli_json("comparison", "compare", base["id"], candidate["id"], status=3) == answer
    assert (
        stored(faulty_daemon, base, candidate, "&floor_percent=30.5").json()["comparison"]["verdict"]
        == "unchanged"
    )

    row = row_of(stored(faulty_daemon, faulty_daemon.profile(old), faulty_daemon.profile(new)).json())
    assert (row["verdict"], row["ci95"]) == ("inconclusive", None)


def test_a_job_without_timings_cannot_be_compared(daemon, relu):
    done = daemon.profile(relu)
    with daemon.queue_held():
        waiting = {"id": daemon.submit(relu)}
        assert waiting["id"] in stored(daemon, done, waiting).problem(422, "no_result")
    assert "candidate" in daemon.get(f"/v1/compare?base={done['id']}", WAIT).problem(400, "invalid_request")
