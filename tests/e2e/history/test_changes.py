"""The commits at which a series moved."""

import random

import pytest
from harness import EXAMPLE
from sample_models.model_builders import save_onnx

TIMES = [10, 10.1, 13, 9.9, 10, 10.1, 11, 11.1, 10.9, 11, 11.05]


def measure_commits(daemon, worker, folder, order):
    """The model changes at c6, where the time steps up. c2 is a spike."""
    worker.script_times(net=[TIMES[number] for number in order])
    for number in order:
        model = save_onnx(folder / "net.onnx", "Relu" if number < 6 else "Tanh")
        daemon.profile(
            model,
            cold=False,
            context={"commit": f"c{number}", "commit_time": f"2026-01-{number + 1:02}", "branch": "main"},
        )


@pytest.fixture
def daemon(faulty_daemon, worker, tmp_path):
    order = list(range(len(TIMES)))
    random.Random(0).shuffle(order)
    # One commit is measured three times, which does not make its spike a level.
    measure_commits(faulty_daemon, worker, tmp_path, [*order, 2, 2])
    return faulty_daemon


def test_the_first_commit_at_the_new_level_is_named_whatever_the_order_of_arrival(daemon):
    (series,) = daemon.get("/v1/history").json()["series"]
    (change,) = series["change_points"]
    assert (
        change.items()
        >= {
            "commit": "c6",
            "previous_commit": "c5",
            "changed_with": ["model"],
            "is_worse": True,
            "mark": "none",
        }.items()
    )
    assert (change["before"], change["after"], change["percent"]) == pytest.approx((10, 11, 10))
    chart, marks, sentence = daemon.cli("history").stdout.splitlines()[1:4]
    assert chart[marks.index("^") - 1 : marks.index("^") + 1] == "▁▃"
    assert sentence == "  At c6, predict_ms went from 10.0 ms to 11.0 ms (+10.0%), with a new model."
    text = daemon.cli("history", "--max-points", 50).stdout
    assert "The last measured before it is c5." in text
    assert [" c6 " in line for line in text.splitlines() if "(new model)" in line] == [True]
    assert "--json also has" not in text


def test_changes_are_listed_across_a_project_and_can_be_marked(daemon, worker, tmp_path):
    (change,) = daemon.get("/v1/changes?project=default&branch=main").json()["changes"]
    assert (change["series"]["benchmark"], change["change_point"]["commit"]) == ("net", "c6")
    for query in ("project=other", "since=2026-01-08", "metric=size_bytes"):
        assert daemon.get(f"/v1/changes?{query}").json()["changes"] == []

    daemon.cli("mark", change["change_point"]["id"], "intended")
    measure_commits(daemon, worker, tmp_path, [6])
    daemon.restart()
    assert "marked intended" in daemon.cli("changes").stdout
    assert "GET /v1/changes" in daemon.post("/v1/changes/1.none/mark", {"mark": "noise"}).problem(
        404, "not_found"
    )
    assert "intended" in daemon.cli("mark", change["change_point"]["id"], "meant", status=2).stderr


def test_a_change_of_placement_shows_at_once(mac, double):
    mac.measure_fallback(EXAMPLE, context={"commit": "a"})
    double.change_op("relu_1_cast_fp16", supported=["cpu"])
    mac.measure_fallback(EXAMPLE, context={"commit": "b"})
    (change,) = mac.get("/v1/changes").json()["changes"]
    assert change["series"]["metric"] == "ane_percent"
    assert (
        change["change_point"].items()
        >= {"commit": "b", "changed_with": ["placement"], "is_worse": True}.items()
    )


def test_a_first_value_that_overshoots_its_level_still_names_its_commit(start_daemon):
    daemon = start_daemon()
    times = [1, 1.01, 1, 1.02, 1.01, 30, 20.2, 20, 20.1, 20]
    daemon.import_results(
        [{"context": {"commit": f"c{number}"}, "predict_ms": time} for number, time in enumerate(times)]
    ).json(201)
    assert [change["commit"] for change in daemon.history()[0]["change_points"]] == ["c5"]


def test_a_slow_drift_is_not_blamed_on_single_commits(daemon, shared):
    daemon.import_results(
        (shared / "cases/other/slow-drift.csv").read_bytes(), machine="lab", engine="coreml"
    )
    listed = daemon.get("/v1/changes?benchmark=creep").json()["changes"]
    changes = {one["series"]["metric"]: one["change_point"] for one in listed}
    assert len(listed) == len(changes) == 2
    for change in changes.values():
        assert (change["drift"]["commits"] > 50, change["percent"]) == (True, pytest.approx(57, abs=5))
    assert "In a slow drift over 59 commits, from k1 to k59, size_bytes went" in daemon.cli("changes").stdout
