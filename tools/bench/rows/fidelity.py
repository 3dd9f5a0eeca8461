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

from ..commands import BenchError, output_of
from ..daemon import Daemon, new_daemon
from ..figures import Figure, Sides, compare, take_turns, within_percent
from ..models import made
from ..places import PROGRAMS

ONE_LAUNCH = {
    "launches": 1,
    "warmup_s": 0.1,
    "budget_s": 0.3,
    "cooldown_s": 0,
    "engine_options": {"threads": 1},
}
# Two launches of one model differ by several percent, and by more the further apart they are. So the rounds
# are many, and no longer than the model needs for the least warm-up and samples of a launch.
DURATIONS = {"short": {"warmup_s": 0.03, "budget_s": 0.03}, "long": {"warmup_s": 0.1, "budget_s": 0.2}}
BRIEF_ROUNDS = 121
LOADED_ROUNDS = 11
POLLING_CLIENTS = 50
POLL_INTERVAL_S = 0.5


def reported_ms(daemon: Daemon, model: str, options: dict[str, Any]) -> float:
    return float(daemon.measure(model, ONE_LAUNCH | options)["predict"]["median_ms"])


def bare_ms(path: Path, warmup_s: float, budget_s: float) -> float:
    return float(output_of([PROGRAMS / "bare-loop", path, str(warmup_s), str(budget_s)]))


def beside_a_bare_loop() -> Iterator[Figure]:
    with new_daemon() as daemon:
        for name, durations in DURATIONS.items():
            path = made(name) / "model.onnx"
            ours = partial(reported_ms, daemon, daemon.add_model(path), durations | {"cold": False})
            sides = compare(ours, partial(bare_ms, path, **durations), BRIEF_ROUNDS)
            what = f"Reported predict time, {name} model"
            yield Figure(what, "a bare C++ loop", within_percent(1), sides.ratios(), sides.medians("ms"))


def require_success(connection: http.client.HTTPConnection) -> None:
    response = connection.getresponse()
    content = response.read()
    if response.status >= http.HTTPStatus.BAD_REQUEST:
        raise BenchError(f"The load was refused: {content!r}")


def poll(daemon: Daemon, job: str, is_over: threading.Event) -> None:
    with ExitStack() as stack:
        clients = [
            stack.enter_context(closing(http.client.HTTPConnection(daemon.address)))
            for _ in range(POLLING_CLIENTS)
        ]
        for client in itertools.cycle(clients):
            client.request("GET", f"/v1/jobs/{job}")
            require_success(client)
            if is_over.wait(POLL_INTERVAL_S / POLLING_CLIENTS):
                return


def upload(daemon: Daemon, file: Path, digest: str, is_over: threading.Event) -> None:
    while not is_over.is_set():
        with closing(http.client.HTTPConnection(daemon.address)) as connection, file.open("rb") as content:
            connection.request(
                "PUT", f"/v1/blobs/sha256:{digest}", headers={"Content-Length": file.stat().st_size}
            )
            connection.sock.sendfile(content)
            require_success(connection)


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

        def start() -> str:
            return str(daemon.submit(model, ONE_LAUNCH | {"launches": 3}, wait=False)["id"])

        def warm_launches(job: str) -> list[Any]:
            return [one for one in daemon.wait_for_measurement(job)["launches"] if one["kind"] == "warm"]

        def idle() -> list[Any]:
            return warm_launches(start())

        def loaded() -> list[Any]:
            with meanwhile(partial(upload, daemon, weights, digest)):
                job = start()
                with meanwhile(partial(poll, daemon, job)):
                    return warm_launches(job)

        rounds = take_turns(loaded, idle, LOADED_ROUNDS)

    sides, marked = Sides([], []), 0
    for under, without in rounds:
        unmarked = [launch["median_ms"] for launch in under if not launch.get("disturbed")]
        marked += len(under) - len(unmarked)
        if unmarked:
            sides.ours.append(statistics.median(unmarked))
            sides.theirs.append(statistics.median(launch["median_ms"] for launch in without))
    yield Figure(
        f"Reported predict time while {POLLING_CLIENTS} clients poll the running job and 1 GiB arrives",
        "the idle daemon",
        within_percent(2),
        sides.ratios(),
        f"{marked} of {sum(len(under) for under, _ in rounds)} launches left out as disturbed",
    )
