"""The prediction, against what real Macs recorded."""

import csv
import json
import subprocess

import pytest
from harness import EXAMPLE, PROGRAMS, ROOT
from sample_models import mil_text
from sample_models.recordings import recorded_estimates

pytestmark = pytest.mark.costly


@pytest.fixture(scope="module")
def sweep(module_daemon, shared):
    """By case and index, each recorded op beside its prediction."""
    folder = shared / "recordings/m4-op-sweep"
    rows = [json.loads(line) for line in (folder / "ops.jsonl").read_text().splitlines()]
    graphs = {
        case: module_daemon.predict(folder / f"graphs/{case}.mlmodel", ops=True)["operations"]
        for case in {row["case"] for row in rows}
    }
    pairs = {(row["case"], row["index"]): (row, graphs[row["case"]][row["index"]]) for row in rows}
    assert [key for key, (row, op) in pairs.items() if row["op"].rpartition(".")[2] != op["type"]] == []
    assert len(pairs) == 307
    return pairs


def test_support_fits_the_m4_sweep(sweep):
    wrong = [key for key, (row, op) in sweep.items() if row["ane_supported"] != op["ane_supported"]]
    misplaced = [key for key, (row, op) in sweep.items() if row["preferred"].lower() != op["device"]]
    print(f"support differs for {wrong}, and the device for {misplaced}")
    assert wrong == []
    assert len(misplaced) <= 9


def recorded_cases(daemon, shared, *folders):
    """Yields each case with its ops, as predicted for the recording's chip and system."""
    for folder in (shared / "recordings" / name for name in folders):
        recorded = json.loads((folder / "recorded.json").read_text())
        system = {"os": f"macos{recorded['os'][6:8]}"} if recorded["os"].startswith("macOS") else {}
        for case in recorded["cases"]:
            report = daemon.predict(folder / case["graph"], chip=recorded["predict_for"], ops=True, **system)
            yield case, report["operations"]


def test_small_programs_get_their_recorded_device(module_daemon, shared):
    cases = list(recorded_cases(module_daemon, shared, "m1-small-programs", "m4-products"))
    wrong = [
        case["model"]
        for case, ops in cases
        if {(op["device"], op["ane_supported"]) for op in ops if op["type"] != "cast"}
        != {(case["device_but_casts"], case.get("supported_but_casts", True))}
    ]
    assert (len(cases), wrong) == (39, ["linear-576x49152-b128"])


def test_real_models_have_their_recorded_ops_on_the_cpu(module_daemon, shared):
    for case, ops in recorded_cases(module_daemon, shared, "m1max-depth", "m6-siglip"):
        on_the_cpu = [str(place) for place, op in enumerate(ops) if op["device"] == "cpu"]
        assert on_the_cpu == list(case["cpu_positions"]), case["model"]
    ((case, ops),) = recorded_cases(module_daemon, shared, "m5pro-masks")
    assert case["supported_names"].items() <= {op["name"]: op["ane_supported"] for op in ops}.items()


def test_causes_fit_the_recorded_messages(sweep, mac, double, shared, tmp_path):
    """The recorded message is sorted by the measured report, through the double."""
    with (shared / "recordings/m4-op-sweep/messages.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    # One message has no graph in the sweep, so it gets one like those of its neighbours.
    arguments = "tensor<fp16, [1, 16, 40000]> a, tensor<fp16, [1, 40000, 16]> b"
    wide = mil_text.write(
        tmp_path / "wide.mil", arguments, ["tensor<fp16, [1, 16, 16]> y = matmul(x = a, y = b)"]
    )
    ops = {key: op for key, (_, op) in sweep.items()} | {
        ("sw_matmul_k40000", 0): mac.predict(wide, ops=True)["operations"][0]
    }
    predicted = [ops[row["case"], int(row["index"])] for row in rows]
    double.reject_with([row["ane_validation_message"] for row in rows])
    measured = mac.measure_fallback(EXAMPLE)["operations"]
    # Without its graph, the message for an int32 comparison cannot be traced to its type.
    causes = [op["reason"].replace("unresolved_input", "int32") for op in measured]
    same_cause = sum(cause == op["reason"] for cause, op in zip(causes, predicted, strict=True))
    same_words = sum(one["message"] == op["message"] for one, op in zip(measured, predicted, strict=True))
    print(f"of {len(rows)} messages, {same_cause} have the same cause and {same_words} the same words")
    assert len(rows) == 39
    assert min(same_cause, same_words) >= 38


def test_the_recorded_estimates_lead_to_the_recorded_devices(shared):
    files = sorted(shared.glob("recordings/m4-analytics-mil/*.mil"))
    assert len(files) == 5
    for file in files:
        steps = list(recorded_estimates(file.read_text()))
        assert len(steps) == file.read_text().count(", name = ")
        estimates = "".join(f"{on_cpu} {on_ane}\n" for _, on_cpu, on_ane in steps)
        placed = subprocess.run(
            [PROGRAMS / "place-steps"], input=estimates, capture_output=True, text=True, check=True
        )
        assert placed.stdout.split() == [device for device, *_ in steps], file.name


@pytest.mark.parametrize("chip", ["m1", "m2", "m3", "m4", "m5"])
@pytest.mark.parametrize("name", ["silero-v6-256ms", "parakeet-eou-joint"])
def test_small_speech_models_stay_on_the_cpu_as_recorded(module_daemon, shared, name, chip):
    assert module_daemon.predict(shared / "models" / name, chip=chip)["placement"]["by_count"]["ane"] == 0


def test_most_of_the_joint_network_is_supported_all_the_same(module_daemon, shared):
    counts = module_daemon.predict(shared / "models/parakeet-eou-joint")["counts"]
    assert counts["ane_supported"] / counts["total"] == pytest.approx(0.8, abs=0.06)


@pytest.mark.parametrize("name", ["mobilenetv2", "minilm", "distilbert-quant", "bisenet"])
def test_large_float16_models_move(module_daemon, shared, name):
    assert module_daemon.predict(shared / "models" / name)["placement"]["by_count"]["ane"] > 85


def test_guessed_sizes_do_not_drown_a_flexible_model_s_real_costs(module_daemon, shared):
    first = module_daemon.predict(shared / "models/kokoro-duration")["reasons"][0]
    assert (first["op_types"], first["cost_percent"] > 50) == ({"lstm": 5}, True)


@pytest.mark.parametrize("chip", ["m1", "m4"])
@pytest.mark.parametrize("name", ["sam2-image-encoder", "kokoro-duration"])
def test_the_report_of_a_large_model_fits_on_one_screen(module_daemon, shared, name, chip):
    lines = module_daemon.cli("fallback", shared / "models" / name, "--chip", chip).stdout.splitlines()
    assert len(lines) <= 24
    # The last is a link, which must stay whole.
    assert max(map(len, lines[:-1])) <= 100


def disagreements(daemon, recording):
    """The ops whose predicted support is not that of a measured report, whose model lies beside it."""
    measured = json.loads(recording.read_text())
    (model,) = (path for path in recording.parent.iterdir() if path != recording)
    options = {"chip": measured["agreement"]["chip"], "ops": True} | {
        key: measured[key] for key in measured.keys() & {"function"}
    }
    predicted = {op["name"]: op["ane_supported"] for op in daemon.predict(model, **options)["operations"]}
    return [
        op["name"]
        for op in measured["operations"]
        if "predicted" in op and op["ane_supported"] != predicted[op["name"]]
    ]


def test_a_measured_report_serves_as_a_recording(mac, double, tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept" / EXAMPLE.name).symlink_to(EXAMPLE)
    double.change_op("relu_2_cast_fp16", supported=["cpu"])
    (tmp_path / "kept/fallback.json").write_text(mac.cli("fallback", EXAMPLE, "--ops", "--json").stdout)
    assert disagreements(mac, tmp_path / "kept/fallback.json") == ["relu_2_cast_fp16"]

    for recording in ROOT.glob("tests/recordings/*/fallback.json"):
        assert not json.loads(recording.read_text())["test_double"]
        assert disagreements(mac, recording) == [], recording
