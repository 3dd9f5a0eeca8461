"""Reports for pull requests and for other tools."""

import csv
import io
import json
import os
import shlex
import subprocess
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from harness import EXAMPLE, PROGRAMS, QUICK, TIMEOUT_S, WAIT
from markdown_it import MarkdownIt
from sample_models.model_builders import npy_bytes, save_onnx, save_onnx_text

AWKWARD = [
    "=cmd|' /C calc'!A0",
    "'@quoted",
    '<img src=x> `a` \\| **b** [c](d) "e" &amp; @team #1',
    " -a;b,c\nd\x1b",
    "_名前_",
    "`<img src=x> ``a`` </details> **b** [c](d) &amp; @team #1`",
]
LAUNCHES = [{"predict_ms": [2.7, 2.9]}, {"predict_ms": [3, 3]}, {"predict_ms": [2.9, 2.9]}]


def report(daemon, resource, name):
    reply = daemon.get(f"{resource}/report?format={name}")
    assert reply.status == 200, reply.body
    return reply.body.decode()


def imported(daemon, **fields):
    result = {
        "context": {"benchmark": "encoder"},
        "engine": "coreml",
        "launches": LAUNCHES,
        "size_bytes": 900,
        "ane_percent": 75,
    }
    (job,) = daemon.import_results(result | fields).json(201)["jobs"]
    return f"/v1/jobs/{job['id']}"


def rendered(markdown):
    return ElementTree.fromstring(f"<body>{MarkdownIt().enable('table').render(markdown)}</body>")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_peers_formats_have_their_own_units(module_daemon):
    job = imported(module_daemon)
    assert json.loads(report(module_daemon, job, "bmf")) == {
        "encoder/all": {
            "latency": pytest.approx({"value": 2.9e6, "lower_value": 2.8e6, "upper_value": 3e6}),
            "file-size": {"value": 900},
            "ane-percent": {"value": 75},
        }
    }
    assert json.loads(report(module_daemon, job, "github-action-benchmark")) == [
        {"name": "encoder/all predict", "unit": "ms", "value": 2.9, "range": "± 0.1", "extra": ""},
        {"name": "encoder/all size", "unit": "bytes", "value": 900, "extra": ""},
        {"name": "encoder/all ops off the ANE", "unit": "percent", "value": 25, "extra": ""},
    ]
    google = json.loads(report(module_daemon, job, "google-benchmark"))
    assert [
        (row["repetition_index"], row["iterations"], row["real_time"], row["time_unit"])
        for row in google["benchmarks"]
    ] == [(0, 2, 2.8, "ms"), (1, 2, 3, "ms"), (2, 2, 2.9, "ms")]
    (again,) = module_daemon.import_results(google).json(201)["jobs"]
    assert again["result"]["measurements"][0]["predict"].items() >= {"median_ms": 2.9, "launches": 3}.items()


def test_every_format_marks_a_doubles_figures(mac):
    job = mac.profile(EXAMPLE, engine="coreml", compute_units=["all"], cold=False)
    for name in mac.report_formats():
        assert "test double" in report(mac, f"/v1/jobs/{job['id']}", name).lower().replace("_", " "), name


@pytest.mark.parametrize("name", AWKWARD)
def test_a_name_stays_text(daemon, name):
    job = imported(daemon, context={"benchmark": name, "branch": name}, shapes={name: [1, 2]})
    text = report(daemon, job, "csv")
    (row,) = rows_of(text)
    assert not [cell for cell in row.values() if cell.lstrip().startswith(tuple("=+-@"))]
    daemon.import_results(text).json(201)
    daemon.import_results(daemon.cli("history", "--format", "csv").stdout).json(201)
    (series,) = daemon.history()
    assert (series["benchmark"], [point["value"] for point in series["points"]]) == (name, [2.9])

    shown = name if name.isprintable() else '" -a;b,c\\nd\\x1b"'
    assert ElementTree.fromstring(report(daemon, job, "junit")).find(".//testcase").get("name") == shown
    page = rendered(report(daemon, job, "markdown"))
    cell, *others = page.findall(".//td")
    assert ([(child.tag, child.text, len(child)) for child in cell], len(others)) == ([("code", shown, 0)], 8)


@pytest.fixture
def judged(faulty_daemon, worker, relu, tmp_path):
    times = {"steady": 10, "faster": 5, "slower": 20}
    worker.script_times(relu=[10] * 16, **{name: [time, time * 1.001] * 4 for name, time in times.items()})
    jobs = [
        QUICK
        | {
            "kind": "compare",
            "pairs": 4,
            "gates": ["predict_ms"],
            "base": {"path": str(relu)},
            "model": {"path": str(save_onnx(tmp_path / f"{name}.onnx", "Tanh"))},
        }
        for name in times
    ]
    batch = faulty_daemon.post(
        "/v1/batches", {"jobs": jobs, "missing": [{"benchmark": "lost", "detail": "</details> 404"}]}, WAIT
    ).json()
    return f"/v1/batches/{batch['id']}"


def test_a_comment_leads_with_the_verdict_and_folds_the_rest(faulty_daemon, judged):
    page = rendered(report(faulty_daemon, judged, "markdown"))
    assert page[0].text == "aneprof: regressed"
    assert page[1].text == "The predict_ms gate failed. 1 regressed, 1 refused, 1 improved, 1 unchanged."
    # The ops are really timed, so one may be slower by chance.
    assert [heading.text for heading in page.findall("h3") if heading.text != "Slower ops"] == [
        "Gates",
        "What changed",
        "Variants",
        "About the variants",
        "Regressions",
        "Improvements",
        "Not measured",
    ]
    regression = ["".join(cell.itertext()) for cell in page.findall("table")[2].findall(".//td")]
    assert regression[:6] == ["slower", "cpu_only", "predict_ms", "10.0 ms", "20.0 ms", "+100.1%"]
    assert "steady" in "".join(page.find("details").itertext())
    assert "not Core ML's" in "".join(page.find("blockquote").itertext())


def test_a_comment_can_be_read_as_plain_text(daemon):
    detail = "Give `shapes`: x is [1, 3], and 2 * 3 > 5."
    batch = daemon.post("/v1/batches", {"jobs": [], "missing": [{"benchmark": "a", "detail": detail}]}).json()
    text = report(daemon, f"/v1/batches/{batch['id']}", "markdown")
    assert f"| ``{detail}`` |" in text
    assert detail in [code.text for code in rendered(text).iter("code")]


def test_junit_tells_a_regression_from_an_error(faulty_daemon, judged):
    suite = ElementTree.fromstring(report(faulty_daemon, judged, "junit")).find("testsuite")
    assert suite.attrib.items() >= {"tests": "4", "failures": "1", "errors": "1"}.items()
    assert {case.get("name"): case[0].tag for case in suite.iter("testcase")} == {
        "steady": "system-out",
        "faster": "system-out",
        "slower": "failure",
        "lost": "error",
    }
    assert [row["verdict"] for row in rows_of(report(faulty_daemon, judged, "csv"))] == [
        "unchanged",
        "improved",
        "regressed",
    ]


def test_a_comment_keeps_within_githubs_limit(daemon):
    missing = [{"benchmark": f"{number}|" * 100, "detail": "<é>" * 100} for number in range(500)]
    batch = daemon.post("/v1/batches", {"jobs": [], "missing": missing}).json()
    text = report(daemon, f"/v1/batches/{batch['id']}", "markdown")
    assert 20_000 < len(text) < 65_000
    assert f"And {500 - len(rendered(text).findall('.//li'))} more" in text


def test_the_cli_writes_several_reports_and_checks_them_first(daemon, relu, tmp_path):
    job = daemon.profile(relu)
    done = daemon.cli("jobs", job["id"], "--format", "bmf", "--report", f"junit={tmp_path / 'a=b.xml'}")
    assert done.stdout == report(daemon, f"/v1/jobs/{job['id']}", "bmf")
    assert (tmp_path / "a=b.xml").read_text() == report(daemon, f"/v1/jobs/{job['id']}", "junit")
    assert 'Did you mean "junit"?' in daemon.cli("profile", relu, "--format", "juint", status=2).stderr
    assert "cannot write" in daemon.cli("profile", relu, "--report", "csv=/no/such/folder", status=2).stderr
    assert len(daemon.get("/v1/jobs").json()["jobs"]) == 1


@pytest.mark.parametrize(
    "options",
    [
        {
            "seed": 7,
            "cold": False,
            "compute_units": ["cpu_only"],
            "engine_options": {"threads": 1},
            "warmup_s": 0.01,
        },
        {
            "kind": "compare",
            "pairs": 2,
            "interleave": False,
            "gates": [],
            "family_size": 3,
            "floors": {"size_bytes": {"percent": 5, "absolute": 1e-05}},
        },
    ],
)
def test_a_result_carries_the_command_that_reproduces_it(daemon, tmp_path, options):
    name = "it's $(x) y"
    model = save_onnx_text(
        tmp_path / "m.onnx",
        f'g (float[n] "{name}", float[1] b, float[1] c) => (float[n] y) {{ y = Sum("{name}", b, c) }}',
    )
    inputs = {
        name: {"range": [-1.5, 2]},
        "b": {"constant": -3},
        "c": {"blob": daemon.put_blob(npy_bytes(np.ones(1, np.float32)))},
    }
    base = {"base": {"id": daemon.add_model(model)["id"]}} if "pairs" in options else {}
    job = daemon.profile(
        model, shapes={name: [5]}, inputs=inputs, context={"project": "asr"}, **options, **base
    )
    environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}", "ANEPROF_URL": daemon.url}
    done = subprocess.run(
        job["result"]["reproduce"] + " --json",
        shell=True,
        env=environment,
        capture_output=True,
        timeout=TIMEOUT_S,
    )
    assert done.returncode == 0, done.stderr
    (again,) = json.loads(done.stdout)["jobs"]
    assert again["model"] == job["model"]
    differing = {field for field, value in job["request"].items() if again["request"][field] != value}
    assert differing <= {"model", "context", "cooldown_s", "launches" if base else "model"}


def test_control_characters_in_names_are_escaped_in_csv_and_come_back(daemon):
    name = "net\x1b[2J\x07\x9b_x001B_"
    daemon.import_results([{"context": {"benchmark": name}, "predict_ms": 1}]).json(201)
    text = daemon.get("/v1/history?format=csv").body.decode()
    assert "net_x001B_[2J_x0007__x009B__x005F_x001B_" in text
    assert daemon.import_results(text).json(201)["new_results"] == 0


def test_a_job_with_an_equals_sign_in_an_inputs_name_can_be_reproduced(daemon, relu):
    model = onnx.load(relu)
    name = model.graph.input[0].name = model.graph.node[0].input[0] = "a=b\\"
    onnx.save(model, relu)
    job = daemon.profile(relu, shapes={name: [1, 4]}, inputs={name: {"constant": 2}})
    (again,) = daemon.cli_json("job-list", *shlex.split(job["result"]["reproduce"])[1:])["jobs"]
    assert (again["request"]["shapes"], again["request"]["inputs"]) == (
        job["request"]["shapes"],
        job["request"]["inputs"],
    )
