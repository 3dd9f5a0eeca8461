"""What the daemon adds to a job, and what it costs with no job."""

import itertools
import re
import statistics
import time
from collections.abc import Iterator
from datetime import datetime
from functools import partial

import psutil

from ..daemon import BRIEF, NO_LAUNCH, Daemon, new_daemon
from ..figures import ROUNDS, Figure, Sides, Target, at_most, compare, median_ms_of, seconds_of
from ..places import EXAMPLE

FEW_QUEUED = 10
MANY_QUEUED = 10_000
BACKLOG = 5000
IDLE_S = 11


def seconds_at(timestamp: str) -> float:
    return datetime.fromisoformat(timestamp).timestamp()


def seconds_in_launches(daemon: Daemon) -> float:
    """The look for a quiet machine is a launch too, but it measures nothing, and so counts as overhead."""
    pattern = r'^aneprof_launch_seconds_total{kind="(?:cold|warm|plan)"} (.*)$'
    return sum(map(float, re.findall(pattern, daemon.fetch("GET", "/metrics").decode(), re.MULTILINE)))


def default_job() -> Iterator[Figure]:
    sides = Sides([], [])
    with new_daemon() as daemon:
        model = daemon.add_model(EXAMPLE)
        for _ in range(ROUNDS):
            before = seconds_in_launches(daemon)
            sides.ours.append(seconds_of(partial(daemon.measure, model, {})))
            sides.theirs.append(seconds_in_launches(daemon) - before)
    what, beside = "A default profile job, from submission to answer", "its cold, warm and plan launches"
    yield Figure(what, beside, at_most(1.05), sides.ratios(), sides.medians("s"))


def claim_ms(daemon: Daemon, model: str, queued: int) -> float:
    """From one job's start to the next's. The jobs launch nothing, so that is a claim and one write."""
    daemon.call("POST", "/v1/queue/pause", wait=True)
    for _ in range(queued - FEW_QUEUED - daemon.call("GET", "/v1/queue")["queued"]):
        daemon.submit(model, NO_LAUNCH | {"priority": "low"}, wait=False)
    resumed = time.time()
    for _ in range(FEW_QUEUED):
        last = daemon.submit(model, NO_LAUNCH | {"priority": "high"}, wait=False)["id"]
    daemon.call("POST", "/v1/queue/resume")
    daemon.call("GET", f"/v1/jobs/{last}", wait=True)
    daemon.call("POST", "/v1/queue/pause", wait=True)
    ended = daemon.call("GET", "/v1/jobs?state=failed&page_size=1000")["jobs"]
    starts = sorted(start for job in ended if (start := seconds_at(job["started_at"])) > resumed)
    return 1000 * statistics.median(later - earlier for earlier, later in itertools.pairwise(starts))


def claiming() -> Iterator[Figure]:
    with new_daemon() as long, new_daemon() as short:
        sides = compare(
            partial(claim_ms, long, long.add_model(EXAMPLE), MANY_QUEUED),
            partial(claim_ms, short, short.add_model(EXAMPLE), FEW_QUEUED),
            9,
        )
    what = f"Claiming a job with {MANY_QUEUED:,} queued"
    yield Figure(what, f"with {FEW_QUEUED}", at_most(2), sides.ratios(), sides.medians("ms"))


def first_launch_ms(daemon: Daemon, model: str) -> float:
    sent = time.time()
    return 1000 * (seconds_at(daemon.measure(model, BRIEF)["launches"][0]["started_at"]) - sent)


def page_ms(daemon: Daemon) -> float:
    return median_ms_of(partial(daemon.fetch, "GET", "/v1/jobs?page_size=20&state=succeeded"))


def after_a_backlog() -> Iterator[Figure]:
    with new_daemon() as old, new_daemon() as young:
        (model,) = {daemon.add_model(EXAMPLE) for daemon in (old, young)}
        for _ in range(BACKLOG):
            old.submit(model, NO_LAUNCH)
        launching = compare(partial(first_launch_ms, old, model), partial(first_launch_ms, young, model), 21)
        listing = compare(partial(page_ms, old), partial(page_ms, young))
    for what, sides in (("Submission to the first launch", launching), ("A page of 20 jobs", listing)):
        yield Figure(
            f"{what}, after {BACKLOG:,} jobs", "a new daemon", at_most(2), sides.ratios(), sides.medians("ms")
        )


def wake_ups(process: psutil.Process) -> int:
    # Linux counts them for each thread, and macOS for the process.
    counters = [psutil.Process(thread.id) for thread in process.threads()] if psutil.LINUX else [process]
    return sum(counter.num_ctx_switches().voluntary for counter in counters)


def idling() -> Iterator[Figure]:
    resident_mb: list[float] = []
    woken: list[float] = []
    with new_daemon() as daemon:
        at_first, model = daemon.resident_mb(), daemon.add_model(EXAMPLE)
        for _ in range(ROUNDS):
            for _ in range(20):
                daemon.measure(model, BRIEF)
            # For it to finish with the last request.
            time.sleep(1)
            before = wake_ups(daemon.process)
            time.sleep(IDLE_S)
            woken.append(wake_ups(daemon.process) - before)
            resident_mb.append(daemon.resident_mb())
    detail = f"After each 20 more jobs. {at_first:.1f} MB at the start"
    yield Figure("The idle daemon's memory", "", at_most(30, " MB"), resident_mb, detail, " MB")
    # A median would overlook a slow timer.
    so_far = f"{sum(woken):.0f} in {ROUNDS * IDLE_S} s"
    yield Figure(
        f"Its wake-ups in {IDLE_S} s", "", Target("none", highest=0, every_round=True), woken, so_far, ""
    )
