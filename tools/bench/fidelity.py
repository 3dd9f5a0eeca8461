"""Whether the reported predict time is true."""

import hashlib
import http.client
import itertools
import statistics
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from .commands import output_of
from .daemon import BRIEF, Daemon, new_daemon
from .figures import Figure, Sides, compare, take_turns, within_percent
from .models import made
from .places import PROGRAMS

WARM_UP_S = 0.1
BUDGET_S = 0.3
ONE_LAUNCH = {
    "launches": 1,
    "warmup_s": WARM_UP_S,
    "budget_s": BUDGET_S,
    "cooldown_s": 0,
    "engine_options": {"threads": 1},
}
# Two launches of one model differ by several percent, so it takes many to see one.
MANY_ROUNDS = 61
POLLING_CLIENTS = 50
POLL_INTERVAL_S = 0.5


def reported_ms(daemon: Daemon, model: str, options: dict[str, Any]) -> float:
    return float(daemon.measure(model, ONE_LAUNCH | options)["predict"]["median_ms"])


def bare_ms(path: Path) -> float:
    return float(output_of([PROGRAMS / "bare-loop", path, str(WARM_UP_S), str(BUDGET_S)]))


def beside_a_bare_loop() -> Iterator[Figure]:
    with new_daemon() as daemon:
        for name in ("short", "long"):
            path = made(name) / "model.onnx"
            ours = partial(reported_ms, daemon, daemon.add_model(path), {})
            sides = compare(ours, partial(bare_ms, path), MANY_ROUNDS)
            what = f"Reported predict time, {name} model"
            yield Figure(what, "a bare C++ loop", within_percent(1), sides.ratios(), sides.medians("ms"))


def poll(daemon: Daemon, job: str, is_over: threading.Event) -> None:
    with ExitStack() as stack:
        clients = [
            stack.enter_context(closing(http.client.HTTPConnection(daemon.address)))
            for _ in range(POLLING_CLIENTS)
        ]
        for client in itertools.cycle(clients):
            client.request("GET", f"/v1/jobs/{job}")
            client.getresponse().read()
            if is_over.wait(POLL_INTERVAL_S / POLLING_CLIENTS):
                return


def upload(daemon: Daemon, file: Path, digest: str, is_over: threading.Event) -> None:
    while not is_over.is_set():
        with closing(http.client.HTTPConnection(daemon.address)) as connection, file.open("rb") as content:
            connection.request(
                "PUT", f"/v1/blobs/sha256:{digest}", headers={"Content-Length": file.stat().st_size}
            )
            connection.sock.sendfile(content)
            connection.getresponse().read()


@contextmanager
def meanwhile(*loads: Callable[[threading.Event], None]) -> Iterator[None]:
    is_over = threading.Event()
    with ThreadPoolExecutor() as pool:
        running = [pool.submit(load, is_over) for load in loads]
        try:
            yield
        finally:
            is_over.set()
        for load in running:
            load.result()


def under_load() -> Iterator[Figure]:
    (weights,) = made("gibibyte").rglob("weight.bin")
    with weights.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    with new_daemon() as daemon:
        model = daemon.add_model(made("short") / "model.onnx")
        polled = daemon.submit(model, BRIEF)["id"]

        def idle() -> list[Any]:
            launches = daemon.measure(model, ONE_LAUNCH | {"launches": 3})["launches"]
            return [launch for launch in launches if launch["kind"] == "warm"]

        def loaded() -> list[Any]:
            with meanwhile(partial(poll, daemon, polled), partial(upload, daemon, weights, digest)):
                return idle()

        rounds = take_turns(loaded, idle, 15)

    sides, marked = Sides([], []), 0
    for under, without in rounds:
        unmarked = [launch["median_ms"] for launch in under if not launch.get("disturbed")]
        marked += len(under) - len(unmarked)
        if unmarked:
            sides.ours.append(statistics.median(unmarked))
            sides.theirs.append(statistics.median(launch["median_ms"] for launch in without))
    yield Figure(
        f"Reported predict time while {POLLING_CLIENTS} clients poll and 1 GiB arrives",
        "the idle daemon",
        within_percent(2),
        sides.ratios(),
        f"{marked} of {sum(len(under) for under, _ in rounds)} launches left out as disturbed",
    )
