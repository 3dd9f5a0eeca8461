"""A suite's verdict covers the outputs, the placement and the interface, and its budgets hold on main too."""

import csv
import io
from xml.etree import ElementTree

import coremltools as ct
import numpy as np
import pytest
from sample_models.coreml_models import flexible
from sample_models.model_builders import save_onnx
from team import copy_model, every_gate_of, why

pytestmark = pytest.mark.costly

# Three predictions cannot show that two models are equally quick, so a doubling is the least that counts.
LENIENT = "models/net\nfloors.predict_ms.percent = 300"


@pytest.fixture
def propose(team, shared):
    def put(name):
        team.remove("models/net")
        copy_model(shared / f"cases/gates/{name}.mlpackage", team.path("models/net"))
        return team.commit()

    return put


@pytest.mark.parametrize(
    ("name", "gate", "words"),
    [
        ("nan", "outputs", "NaN or infinite"),
        ("wrong-activation", "outputs", "because the weights are the same"),
        ("palette-1bit", "outputs", "only compressed differently"),
        ("float32", "placement", "predicted share of the cost"),
        ("renamed-output-ios18", "interface", 'renamed to "scores". The minimum OS'),
    ],
)
def test_a_bad_model_fails_in_the_first_line_until_a_trailer_accepts_it(
    team, propose, tmp_path, name, gate, words
):
    team.start(LENIENT)
    team.branch()
    propose(name)
    reports = [f"--report={kind}={tmp_path / kind}" for kind in ("markdown", "junit", "csv")]
    first_line = team.suite(*reports, status=3).stdout.splitlines()[0]
    assert first_line.startswith(f"The {gate} gate failed.")
    assert words in first_line
    comment = (tmp_path / "markdown").read_text()
    assert comment.startswith(f"## aneprof: the {gate} gate failed")
    assert "### What changed" in comment
    assert words in ElementTree.parse(tmp_path / "junit").find(".//failure").get("message")
    failed = next(csv.DictReader(io.StringIO((tmp_path / "csv").read_text())))["failed_gates"]
    assert failed == ("outputs check" if name == "nan" else gate)

    commit = team.commit(f"As intended\n\nAneprof-Accept: {gate}")
    assert team.batch()["gates"][0]["accepted_by"] == commit


@pytest.mark.parametrize(
    ("name", "words"), [("palette-8bit", "is at 33."), ("retrained", "the weights changed")]
)
def test_a_good_model_passes_with_its_figure(team, propose, name, words):
    team.start(LENIENT)
    team.branch()
    propose(name)
    batch = team.batch()
    assert set(every_gate_of(batch)) == {"base", "predict_ms", "outputs", "placement", "check", "interface"}
    assert words in why(batch, "outputs")
    assert " dB (cosine " in team.daemon.cli("batch", batch["id"]).stdout


def test_main_says_when_it_is_worse_and_the_change_point_says_why(team, propose):
    first = team.start("models/net")
    propose("float32")
    text = team.suite().stdout
    assert text.startswith(f"net: It is worse than at {first[:7]}")
    assert "predicted_ane_percent went from 100.0% to 0.0%" in text.splitlines()[0]
    changes = team.daemon.cli("changes", "--metric=predicted_ane_percent").stdout
    assert "The precision went from float16 to float32." in changes
    assert team.daemon.history(metric="ane_percent") == []

    team.edit()
    assert team.batch()["jobs"][0]["result"]["previous"]["worse"] == []


def test_a_change_point_says_why_whatever_order_the_commits_came_in(daemon, tmp_path):
    for day, op in [(3, "Tanh"), (1, "Relu")]:
        context = {"benchmark": "net", "commit": f"c{day}", "commit_time": f"2026-01-0{day}"}
        daemon.profile(save_onnx(tmp_path / f"{op}.onnx", op, output="y" * day * 9), context=context)
    (change,) = daemon.get("/v1/changes?metric=size_bytes").json()["changes"]
    assert "Relu became Tanh" in change["change_point"]["diff"]["summary"]


def test_budgets_hold_on_main_and_for_an_unchanged_model(team, shared):
    team.start("models/net\nmax_size_bytes = 1e6\nmin_ane_percent = 90\nmax_predict_ms = 1e5")
    tight = "models/net\nmax_size_bytes = 1000\nmax_peak_memory_bytes = 1e6\nmax_cold_compile_ms = 1e5"
    expected = {
        "max_size_bytes": "failed",
        "max_peak_memory_bytes": "failed",
        "max_cold_compile_ms": "unchecked",
    }
    team.branch()
    team.list(tight)
    team.commit()
    assert expected.items() <= every_gate_of(team.batch(status=3)).items()
    team.git("checkout", "main")
    team.git("merge", "topic")
    assert expected.items() <= every_gate_of(team.batch(status=3)).items()
    team.suite("--accept=" + ",".join(expected))


def test_a_suite_takes_real_samples_and_measures_a_range_at_its_upper_bound(project):
    flexible(project.folder / "net.mlpackage", (1, ct.RangeDim(1, 512)))
    for name, length in [("short", 3), ("long", 40)]:
        values = np.linspace(-1, 1, length)[None]
        for part, file, array in [("inputs", "x", values), ("outputs", "y", np.maximum(values, 0))]:
            (project.folder / "samples" / name / part).mkdir(parents=True)
            np.save(project.folder / "samples" / name / part / file, array)
    project.write_suite('[[benchmark]]\npath = "net.mlpackage"\ndataset = "samples"\nmin_snr_db = 50\n')
    project.commit()
    assert every_gate_of(project.batch())["accuracy"] == "passed"
    assert [series["shapes"] for series in project.daemon.history()] == [{}, {"x": [1, 512]}]

    np.save(project.folder / "samples/long/outputs/y", np.ones((1, 40)))
    project.commit()
    assert every_gate_of(project.batch(status=3))["accuracy"] == "failed"
    project.write_suite('[[benchmark]]\npath = "net.mlpackage"\ndataset = "sample"\n')
    assert "aneprof.toml:3: There is nothing at" in project.suite(status=2).stderr
