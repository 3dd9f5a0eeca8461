"""Xcode's performance reports, in the form of the one that is public."""

import json

import pytest
from harness import EXAMPLE, only_measurement

PRIVATE = {"serialNumber": "SERIAL123", "deviceID": "0000-DEVICE-ID", "displayName": "A private name"}
XCODE_NAMES = {"cpu": "cpu", "gpu": "gpu", "ane": "neuralEngine"}


def op_of(name, kind, device, supported):
    usage = {
        "preferred": {"deviceType": {XCODE_NAMES[device]: {}}},
        "supported": [{"deviceType": {XCODE_NAMES[one]: {}}} for one in supported],
    }
    return {
        "operatorName": f"ios17.{kind}",
        "outputs": [{"name": name}],
        "blocks": [],
        "cost": {"weight": 0.01},
        "deviceUsage": usage,
    }


def report_of(ops, device="iPhone 16 Pro"):
    constant = {"operatorName": "const", "outputs": [{"name": "weight"}], "blocks": []}
    return {
        "computeUnit": 2,
        "deviceInfo": {"modelName": device, "osNameAndVersionWithoutBuildNumber": "iOS 26.5.2"} | PRIVATE,
        "modelMetadata": {
            "fileName": "keyword-spotter.mlpackage",
            "size": 1234,
            "modelUrl": "file:///Users/private/x",
        },
        "deviceResults": {
            "perfRunConfig": {"experimentIterations": 3, "loadCount": 3, "predictionCount": 3},
            "compile": {"samples": [0.05, 0.06, 0.07]},
            "load": {"samples": [2.1, 0.02, 0.022, 1.8, 0.02, 0.022, 1.9, 0.02, 0.022]},
            "predict": {"samples": [0.025, 0.012, 0.012] * 3, "startTime": 800_000_000},
            "modelStructure": {
                "program": {"_0": {"functions": {"main": {"block": {"operations": [constant, *ops]}}}}}
            },
        },
    }


def saved(folder, report):
    (folder / "run.mlperf").mkdir(exist_ok=True)
    (folder / "run.mlperf/report.json").write_text(json.dumps(report))
    return folder / "run.mlperf"


def test_a_report_becomes_a_phones_history(daemon, tmp_path):
    ops = [op_of(f"op{n}", "conv", device, ["cpu", device]) for n, device in enumerate(["ane"] * 3 + ["cpu"])]
    done = daemon.cli("import", saved(tmp_path, report_of(ops)))
    assert "No stored model called" in done.stderr
    job = daemon.get(f"/v1/jobs/{daemon.jobs()[0]['id']}?ops=true&samples=true").json()
    measurement = only_measurement(job)
    figures = [
        measurement[f"{name}_ms"]
        for name in ("package_compile", "cold_compile", "warm_compile", "first_predict")
    ]
    assert figures == pytest.approx([60, 1900, 21, 25])
    assert [launch.get("predict_ms") for launch in measurement["launches"]] == [None, [12, 12]] * 3
    assert [op["device"] for op in measurement["operations"]] == ["ane", "ane", "ane", "cpu"]
    assert job["result"]["imported"]["measured_at"].startswith("2026-05-09T06:13:20")
    (series,) = daemon.history(metric="ane_percent")
    assert (series["machine"], series["engine"], series["compute_units"]) == (
        "iPhone 16 Pro",
        "coreml",
        "all",
    )
    assert (series["points"][0]["value"], series["points"][0]["os_build"]) == (75, "iOS 26.5.2")
    assert "there already" in daemon.cli("import", tmp_path / "run.mlperf/report.json").stdout

    daemon.stop()
    stored = (
        b"".join(file.read_bytes() for file in daemon.data.parent.rglob("*") if file.is_file())
        + json.dumps(job).encode()
    )
    assert [secret for secret in [*PRIVATE.values(), "Users/private"] if secret.encode() in stored] == []


def test_our_prediction_is_scored_where_we_hold_the_model(daemon, tmp_path):
    predicted = daemon.predict(EXAMPLE, chip="a18", ops=True)["operations"]
    ops = [
        op_of(op["name"], op["type"], op["device"], ["cpu", "ane"] if op["ane_supported"] else ["cpu"])
        for op in predicted
    ]
    last = predicted[-1]
    ops[-1] = op_of(last["name"], last["type"], "cpu" if last["device"] == "ane" else "ane", ["cpu", "ane"])
    (job,) = daemon.import_results(report_of(ops)).json(201)["jobs"]
    agreement = daemon.job(job["id"])["result"]["imported"]["prediction"]["agreement"]
    assert (agreement["chip"], agreement["compared"], agreement["same_device"]) == (
        "a18",
        len(ops),
        len(ops) - 1,
    )

    mac = saved(tmp_path, report_of(ops, "MacBook Pro"))
    assert "--chip" in daemon.cli("import", mac).stderr
    assert f"and the device of {len(ops) - 1}." in daemon.cli("import", mac, "--chip", "m4").stdout
    other = saved(tmp_path, report_of([op_of("elsewhere", "conv", "ane", ["ane"])]))
    assert "the report is of another" in daemon.cli("import", other, "--model", EXAMPLE, status=2).stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            lambda report: report["deviceResults"]["load"]["samples"].pop(),
            "8 samples cannot be 3 equal rounds",
        ),
        (lambda report: report["deviceResults"].pop("predict"), "no prediction"),
        (
            lambda report: report["deviceResults"]["perfRunConfig"].update(experimentIterations=0),
            "no prediction",
        ),
        (lambda report: report.update(computeUnit=7), "from 0 to 3"),
        (lambda report: report.pop("deviceInfo"), "deviceInfo"),
    ],
)
def test_a_faulty_report_imports_nothing(module_daemon, change, words):
    change(report := report_of([]))
    assert words in module_daemon.import_results(report).json(400)["detail"]
    assert module_daemon.jobs() == []
