"""How quickly the daemon answers beside heavy requests, and how much memory those take."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

from ..commands import BenchError, output_of
from ..daemon import BRIEF, Daemon, new_daemon
from ..figures import Figure, at_most, compare, median_ms_of, seconds_of, sides_of, take_turns
from ..places import KEPT, ROOT
from .history import (
    HEADER,
    MOST_IN_ONE_IMPORT,
    beside_a_tenth_of_the_results,
    csv_rows,
    fill,
    made_up_results,
)

type Request = Callable[[], object]

SLOWEST_QUERIES = [
    "/v1/changes",
    "/v1/history?page_size=1000&max_points=10000",
    "/v1/history?page_size=1000&os_build=none",
    "/v1/jobs?branch=none",
]
OPS = 100_000


def drain(daemon: Daemon, target: str) -> None:
    """curl takes the answer, so that reading it does not hold up this process's timing."""
    output_of(["curl", "--silent", "--fail", "--output", "/dev/null", f"http://{daemon.address}{target}"])


@contextmanager
def slow_queries(daemon: Daemon, count: int) -> Iterator[None]:
    """They are under way for as long as the block runs."""
    is_over, has_answered = threading.Event(), threading.Event()

    def keep_asking(number: int) -> None:
        try:
            while not is_over.is_set():
                drain(daemon, SLOWEST_QUERIES[number % len(SLOWEST_QUERIES)])
                has_answered.set()
        finally:
            has_answered.set()

    with ThreadPoolExecutor(count) as pool:
        askers = [pool.submit(keep_asking, number) for number in range(count)]
        has_answered.wait()
        try:
            yield
        finally:
            is_over.set()
    for asker in askers:
        asker.result()


def mean_ms_of(request: Request) -> float:
    """A median would hide the few that stall."""
    repeats = 1000
    return 1000 * seconds_of(lambda: [request() for _ in range(repeats)]) / repeats


def answers_beside_slow_queries(daemon: Daemon) -> Iterator[Figure]:
    job = daemon.call("GET", "/v1/jobs?page_size=1")["jobs"][0]["id"]
    targets = {"`/healthz`": "/healthz", "A job's `GET`": f"/v1/jobs/{job}"}

    def idle() -> dict[str, float]:
        return {name: mean_ms_of(partial(daemon.fetch, "GET", target)) for name, target in targets.items()}

    def loaded() -> dict[str, float]:
        with slow_queries(daemon, 16):
            return idle()

    rounds = take_turns(loaded, idle)
    for name in targets:
        sides = sides_of(rounds, itemgetter(name))
        yield Figure(
            f"{name} beside 16 slow queries, among 1,000,000 results",
            "the idle daemon",
            at_most(5),
            sides.ratios(),
            sides.medians("ms"),
        )


def lookups_by_index(daemon: Daemon) -> Iterator[Figure]:
    def read_ms(target: str) -> float:
        return median_ms_of(partial(daemon.fetch, "GET", f"/v1/{target}"))

    for target in ("history?model=none", "jobs?model=none", "jobs?commit=abcdef1"):
        sides = compare(partial(read_ms, target), partial(read_ms, "history?benchmark=b7"))
        yield Figure(
            f"`{target.partition('=')[0]}=` with no match, among 1,000,000 results",
            "reading one series",
            at_most(1),
            sides.ratios(),
            sides.medians("ms"),
        )


def long_chain(folder: Path) -> Path:
    """No op of it can run on the Neural Engine, so each has a reason in the report."""
    steps = "".join(f"tensor<fp32, [1, 8]> v{step + 1} = cumsum(x = v{step});\n" for step in range(OPS))
    function = f"func main<ios18>(tensor<fp32, [1, 8]> v0) {{\n{steps}}} -> (v{OPS});"
    (folder / "long.mil").write_text(f"program(1.3)\n{{\n{function}\n}}\n")
    return folder / "long.mil"


def heaviest_requests(daemon: Daemon, folder: Path) -> dict[str, Request]:
    model = daemon.add_model(long_chain(folder))
    report = {"kind": "fallback", "chip": "m4", "ops": True, "model": {"id": model}}
    job = daemon.call("POST", "/v1/jobs", report)["id"]
    small = daemon.add_model(ROOT / "examples/keyword-spotter.mlpackage")
    batch = {"jobs": [{"model": {"id": small}} | BRIEF] * 300}
    rows = json.dumps(
        [{"context": {"benchmark": f"j{row}"}, "predict_ms": 1} for row in range(MOST_IN_ONE_IMPORT)]
    )
    daemon.fetch("POST", "/v1/queue/pause")
    return {
        "imports": partial(daemon.fetch, "POST", "/v1/results", rows.encode()),
        "histories": partial(drain, daemon, SLOWEST_QUERIES[1]),
        "lists of jobs": partial(drain, daemon, "/v1/jobs?page_size=1000"),
        "reports": partial(drain, daemon, f"/v1/models/{model}/fallback?ops=true"),
        "reports for every chip": partial(drain, daemon, f"/v1/models/{model}/fallback?ops=true&chip=all"),
        "stored reports": partial(drain, daemon, f"/v1/jobs/{job}?ops=true"),
        "report jobs": partial(daemon.fetch, "POST", "/v1/jobs", json.dumps(report).encode()),
        "batches": partial(daemon.fetch, "POST", "/v1/batches", json.dumps(batch).encode()),
    }


def memory_of_32_requests(daemon: Daemon) -> Figure:
    with tempfile.TemporaryDirectory() as name:
        requests = list(heaviest_requests(daemon, Path(name)).values()) * 4

    def peak_mb() -> float:
        daemon.forget_peak()
        with ThreadPoolExecutor(len(requests)) as pool:
            list(pool.map(lambda request: request(), requests))
        return daemon.own_peak_mb()

    target = replace(at_most(500, " MB"), every_round=True)
    what = "The daemon's peak for 32 of the heaviest requests at once"
    return Figure(what, "", target, [peak_mb()], unit=" MB")


@contextmanager
def lab_of_a_million() -> Iterator[Daemon]:
    """The import takes minutes and is not measured here, so its data is kept until the format changes."""
    migrations = (ROOT / "server/store/sql/migrations.cpp").read_bytes()
    kept = KEPT / "labs" / hashlib.sha256(migrations).hexdigest()[:12]
    if not kept.exists():
        print("Importing a million results", file=sys.stderr)
        shutil.rmtree(kept.parent, ignore_errors=True)
        kept.parent.mkdir(parents=True)
        with new_daemon(data=kept.with_name("partial")) as daemon:
            fill(daemon, made_up_results(1000, 1000))
        kept.with_name("partial").rename(kept)
    with (
        tempfile.TemporaryDirectory() as name,
        new_daemon(data=shutil.copytree(kept, Path(name, "data"))) as daemon,
    ):
        # The copy's writes must not reach the disk while requests are timed.
        os.sync()
        yield daemon


def among_a_million() -> Iterator[Figure]:
    with lab_of_a_million() as daemon:
        yield beside_a_tenth_of_the_results(daemon)
        yield from answers_beside_slow_queries(daemon)
        yield from lookups_by_index(daemon)
        yield memory_of_32_requests(daemon)


def peak_mb_of_import(rows: int, is_refused: bool) -> float:
    with new_daemon() as daemon, tempfile.TemporaryDirectory() as name:
        file = Path(name) / "results.csv"
        file.write_text(HEADER + "".join(csv_rows(made_up_results(100, 501))[:rows]))
        done = subprocess.run(daemon.cli("import", file), capture_output=True, text=True, check=False)
        if ("--max-import-results" in done.stderr, done.returncode != 0) != (is_refused, is_refused):
            raise BenchError(f"The import of {rows} rows said: {done.stdout}{done.stderr}")
        return daemon.own_peak_mb()


def memory_of_imports() -> Iterator[Figure]:
    for what, rows, is_refused, most in (("importing", 40_000, False, 200), ("refusing", 50_001, True, 100)):
        peaks = [peak_mb_of_import(rows, is_refused) for _ in range(3)]
        yield Figure(
            f"The daemon's peak for {what} {rows:,} rows", "", at_most(most, " MB"), peaks, unit=" MB"
        )
