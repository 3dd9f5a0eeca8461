from urllib.parse import urlencode

import pytest
from harness import only_measurement
from sample_models.model_builders import save_onnx


def history(daemon, **filters):
    return daemon.get(f"/v1/history?{urlencode(filters)}").json()["series"]


def jobs_by_series(daemon, **filters):
    return [[point["job"] for point in series["points"]] for series in history(daemon, **filters)]


def test_each_metric_has_the_value_that_the_job_measured(daemon, relu):
    job = daemon.profile(relu)
    measurement = only_measurement(job)
    for metric, value in {
        "predict_ms": measurement["predict"]["median_ms"],
        "cold_compile_ms": measurement["cold_compile_ms"],
        "warm_compile_ms": measurement["warm_compile_ms"],
        "peak_memory_bytes": measurement["peak_memory_bytes"],
        "size_bytes": relu.stat().st_size,
    }.items():
        (series,) = history(daemon, metric=metric)
        assert (series["project"], series["benchmark"], series["engine"]) == (
            "default",
            "relu",
            "onnxruntime",
        )
        assert [(point["time"], point["value"]) for point in series["points"]] == [(job["created_at"], value)]


def test_points_stand_in_commit_order_whatever_the_zone(daemon, relu):
    for commit, time in [
        ("c", "2026-01-02"),
        ("a", "2026-01-01 12:00:00 +0900"),
        ("b", "2026-01-01T08:00:00Z"),
    ]:
        daemon.profile(relu, context={"commit": commit, "commit_time": time})

    def commits(**filters):
        return "".join(point["commit"] for series in history(daemon, **filters) for point in series["points"])

    assert commits() == "abc"
    assert commits(max_points=2) == "bc"
    assert commits(since="2026-01-01T09:00:00+01:00") == "bc"
    assert commits(until="2026-01-02") == "ab"


@pytest.mark.parametrize(
    "change",
    [
        {"context": {"project": "other"}},
        {"context": {"benchmark": "other"}},
        {"context": {"branch": "other"}},
        {"engine_options": {"threads": 1}},
        {"shapes": {"x": [8, 4]}},
    ],
    ids=str,
)
def test_results_that_cannot_be_compared_are_separate_series(daemon, tmp_path, change):
    model = save_onnx(tmp_path / "open.onnx", shape=["batch", 4])
    first, other, second = (daemon.profile(model, **options)["id"] for options in ({}, change, {"seed": 1}))
    assert jobs_by_series(daemon) == [[first, second], [other]]


def test_spelling_out_a_default_stays_in_the_series(daemon, relu):
    ids = [
        daemon.profile(relu, **options)["id"]
        for options in ({}, {"shapes": {"x": [1, 4]}, "function": "main"})
    ]
    assert jobs_by_series(daemon) == [ids]


def test_each_filter_keeps_what_matches_and_drops_the_rest(start_daemon, relu):
    daemon = start_daemon("--machine", "mini-1")
    job = daemon.profile(relu, context={"project": "asr", "benchmark": "encoder", "branch": "main"})
    for name, matching, other in [
        ("project", "asr", "default"),
        ("benchmark", "encoder", "relu"),
        ("branch", "main", "ma%"),
        ("compute_units", "cpu_only", "all"),
        ("engine", "onnxruntime", "coreml"),
        ("machine", "mini-1", "mini-2"),
        ("model", "relu", "encoder"),
        ("model", job["model"]["id"], "sha256:0"),
        ("os_build", job["result"]["machine"]["os_build"], "24A335"),
    ]:
        assert jobs_by_series(daemon, **{name: matching}) == [[job["id"]]], name
        assert jobs_by_series(daemon, **{name: other}) == [], name


def test_series_come_in_pages(daemon, relu):
    for name in "abc":
        daemon.profile(relu, context={"benchmark": name})
    first = daemon.get("/v1/history?page_size=2").json()
    last = daemon.get(f"/v1/history?page_size=2&page_token={first['next_page_token']}").json()
    assert [series["benchmark"] for series in first["series"] + last["series"]] == ["a", "b", "c"]
    assert last["next_page_token"] == ""


def test_a_point_has_the_spread_of_its_launches(faulty_daemon, worker, relu):
    worker.script_times(relu=[5, 3, 4, 9])
    faulty_daemon.profile(relu, launches=3, cold=False)
    faulty_daemon.profile(relu, launches=1, cold=False)
    (series,) = faulty_daemon.history()
    assert [(one["low"], one["value"], one["high"]) for one in series["points"]] == [
        (3, 4, 5),
        (None, 9, None),
    ]
