"""A result that the history has already is not added again."""

import json

import pytest
from harness import QUICK_FLAGS


def values_of(daemon, **query):
    return [point["value"] for series in daemon.history(**query) for point in series["points"]]


@pytest.mark.parametrize(
    ("header", "start"),
    [
        ("benchmark,commit,time", "net,c{0},2026-03-0{0}"),
        ("benchmark,commit", "net,c{0}"),
        ("benchmark", "net"),
    ],
)
def test_a_file_that_has_grown_adds_only_its_new_rows(daemon, tmp_path, header, start):
    def imported(values):
        rows = [f"{start.format(day)},{value}" for day, value in enumerate(values, 1)]
        (tmp_path / "results.csv").write_text("\n".join([f"{header},predict_ms", *rows]))
        return daemon.cli("import", tmp_path / "results.csv").stdout

    imported([5, 6, 5])
    assert "imported 4 results: 1 new, and 3 that were there already." in imported([5, 6, 5, 5])
    assert "0 new" in imported([5, 6, 5, 5])
    assert values_of(daemon) == [5, 6, 5, 5]


def test_the_same_figure_at_another_time_or_commit_is_new(daemon):
    for row in ("c1,2026-03-01", "c1,2026-03-02", "c2,2026-03-01"):
        assert (
            daemon.import_results(f"benchmark,commit,time,predict_ms\nnet,{row},5").json(201)["new_results"]
            == 1
        )


def test_a_further_column_adds_only_its_own_points(daemon):
    daemon.import_results("benchmark,commit,predict_ms\nnet,c1,5").json(201)
    for new in (1, 0):
        assert (
            daemon.import_results("benchmark,commit,predict_ms,size_bytes\nnet,c1,5,900").json(201)[
                "new_results"
            ]
            == new
        )
    assert (values_of(daemon), values_of(daemon, metric="size_bytes")) == ([5], [900])


@pytest.mark.parametrize(
    "export", [["history", "--format=csv"], ["jobs", "--format=csv"], ["jobs", "--json"]], ids=" ".join
)
def test_a_daemons_own_export_adds_nothing(daemon, relu, export):
    daemon.cli("profile", relu, *QUICK_FLAGS)
    daemon.cli("profile", relu, *QUICK_FLAGS, "--commit=c1", "--branch=main", "--commit-time=2026-03-01")
    daemon.import_results("benchmark,predict_ms\nnet,5").json(201)
    before = daemon.history(), daemon.jobs()
    answer = daemon.import_results(daemon.cli(*export).stdout).json(201)
    assert (answer["new_results"], {job["id"] for job in answer["jobs"]}) == (
        0,
        {job["id"] for job in before[1]},
    )
    assert (daemon.history(), daemon.jobs()) == before


def test_a_result_that_failed_is_added_once_too(daemon):
    failed = {"context": {"benchmark": "net"}, "error": "It crashed."}
    assert [daemon.import_results([failed] * count).json(201)["new_results"] for count in (2, 3, 3)] == [
        2,
        1,
        0,
    ]


def test_a_counter_that_is_not_a_number_spoils_nothing_else(daemon):
    def report(**row):
        row = {"name": 'NaN "Infinity" \\', "time_unit": "ms", "real_time": 4.5} | row
        return json.dumps({"benchmarks": [row]})

    daemon.import_results(report(ratio=float("nan"), rate=float("-inf"))).json(201)
    assert [(series["benchmark"], series["points"][0]["value"]) for series in daemon.history()] == [
        ('NaN "Infinity" \\', 4.5)
    ]
    assert "`real_time` is not a finite" in daemon.import_results(report(real_time=float("nan"))).problem(
        400, "invalid_request"
    )
    assert daemon.import_results('{"predict_ms": 4, "cold_compile_ms": NaN}').status == 400


def test_google_benchmarks_real_output_is_taken(daemon, shared):
    file = shared / "cases/other/google-benchmark-nan-counter.json"
    daemon.cli("import", file, file)
    assert len(values_of(daemon)) == len(
        {row["run_name"] for row in json.loads(file.read_text())["benchmarks"]}
    )
