"""Importing and reading histories, and finding their change points."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from ..commands import BenchError, output_of
from ..daemon import Daemon, new_daemon
from ..figures import Figure, at_least, at_most, compare, median_ms_of, seconds_of
from ..peers import peer_or_baseline, programs_of

HEADER = "benchmark,commit,time,predict_ms\n"
MOST_IN_ONE_IMPORT = 50_000
SERIES = "/v1/history?benchmark=b7"
OTAVA_BASELINE_S = 3.7
LNT_BASELINE_S = 25.0

# For each commit, the value of each benchmark.
type Results = list[list[float]]


def made_up_results(benchmarks: int, commits: int) -> Results:
    """Each benchmark has 1% of noise, and slows by a tenth once."""
    chance = random.Random(0)
    steps = [chance.randrange(commits // 5, commits * 4 // 5) for _ in range(benchmarks)]
    return [
        [round(chance.gauss(11 if commit >= step else 10, 0.1), 4) for step in steps]
        for commit in range(commits)
    ]


def time_of(commit: int) -> str:
    return (datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=commit)).isoformat()


def csv_rows(results: Results) -> list[str]:
    """In the order in which CI would send them, so that one series lies scattered."""
    return [
        f"b{benchmark},c{commit},{time_of(commit)},{value}\n"
        for commit, values in enumerate(results)
        for benchmark, value in enumerate(values)
    ]


def fill(daemon: Daemon, results: Results) -> None:
    rows = csv_rows(results)
    for start in range(0, len(rows), MOST_IN_ONE_IMPORT):
        content = HEADER + "".join(rows[start : start + MOST_IN_ONE_IMPORT])
        daemon.fetch("POST", "/v1/results?branch=main", content.encode())


def require_series(daemon: Daemon, points: int) -> None:
    (series,) = daemon.call("GET", SERIES)["series"]
    if len(series["points"]) != points or not series["change_points"]:
        raise BenchError("The series lacks some points, or its change.")


def series_ms(daemon: Daemon, points: int) -> float:
    require_series(daemon, points)
    return median_ms_of(partial(daemon.fetch, "GET", SERIES))


def beside_a_tenth_of_the_results(large: Daemon) -> Figure:
    with new_daemon() as small:
        fill(small, made_up_results(100, 1000))
        sides = compare(partial(series_ms, large, 1000), partial(series_ms, small, 1000), 9)
    what = "A series of 1,000 points with its change points, among 1,000,000 results"
    return Figure(what, "among 100,000", at_most(1.3), sides.ratios(), sides.medians("ms"))


def otava_seconds(folder: Path) -> float:
    command = ["analyze", "--config-file", "otava.yaml", "all", "--since", "2024-01-01", "--output", "json"]
    start = time.perf_counter()
    report = output_of([programs_of("otava") / "otava", *command], folder)
    seconds = time.perf_counter() - start
    if not json.loads(report)["all"]:
        raise BenchError("Otava found no change.")
    return seconds


def beside_otava() -> Iterator[Figure]:
    results = made_up_results(100, 1000)
    names = [f"b{number}" for number in range(len(results[0]))]
    test = {"type": "csv", "file": "history.csv", "time_column": "time", "metrics": names}
    with new_daemon() as daemon, tempfile.TemporaryDirectory() as name:
        fill(daemon, results)
        folder = Path(name)
        (folder / "otava.yaml").write_text(json.dumps({"tests": {"all": test}}))
        lines = [
            ["time", *names],
            *([time_of(commit), *map(str, values)] for commit, values in enumerate(results)),
        ]
        (folder / "history.csv").write_text("".join(",".join(line) + "\n" for line in lines))
        ours = partial(output_of, daemon.cli("changes", "--limit", "1000", "--json"))
        if (found := len(json.loads(ours())["changes"])) != len(names):
            raise BenchError(f"We report {found} changes, and there are {len(names)}.")
        beside, theirs = peer_or_baseline(
            "otava", "Apache Otava", partial(otava_seconds, folder), OTAVA_BASELINE_S
        )
        sides = compare(partial(seconds_of, ours), theirs)
    what = "Change points in 100 series of 1,000 points, speed"
    yield Figure(what, beside, at_least(20), sides.speed_ups(), sides.medians("s"))


def import_seconds(file: Path, points: int) -> float:
    with new_daemon() as daemon:
        seconds = seconds_of(partial(output_of, daemon.cli("import", file)))
        require_series(daemon, points)
    return seconds


def lnt_report(commit: int, values: list[float]) -> str:
    moment = time_of(commit).removesuffix("+00:00")
    run = {"llvm_project_revision": str(commit + 1), "start_time": moment, "end_time": moment}
    tests = [{"name": f"b{number}", "execution_time": [value]} for number, value in enumerate(values)]
    return json.dumps({"format_version": "2", "machine": {"name": "bench"}, "run": run, "tests": tests})


def lnt_import_seconds(reports: list[Path]) -> float:
    lnt = programs_of("lnt") / "lnt"
    with tempfile.TemporaryDirectory() as name:
        instance = Path(name) / "instance"
        output_of([lnt, "create", instance])
        flags = ["--testsuite=nts", "--quiet", "--no-email", "--no-report"]
        return seconds_of(partial(output_of, [lnt, "import", *flags, instance, *reports]))


def beside_lnt() -> Iterator[Figure]:
    results = made_up_results(100, 100)
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "results.csv"
        file.write_text(HEADER + "".join(csv_rows(results)))
        reports = [Path(name) / f"{commit}.json" for commit in range(len(results))]
        for commit, report in enumerate(reports):
            report.write_text(lnt_report(commit, results[commit]))
        beside, theirs = peer_or_baseline(
            "lnt", "LLVM's LNT on SQLite", partial(lnt_import_seconds, reports), LNT_BASELINE_S
        )
        sides = compare(partial(import_seconds, file, len(results)), theirs)
    yield Figure(
        "Importing 10,000 results, speed", beside, at_least(10), sides.speed_ups(), sides.medians("s")
    )
