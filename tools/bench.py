"""Times the daemon's own overhead on the example model. Run by `./dev bench`.

It prints the figures that docs/development.md quotes. It fails only on a ratio within this run, so a slow or
busy machine does not fail it.
"""

import http.client
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = ROOT / "examples/keyword-spotter.mlpackage"
REPEATS = 31
BACKLOG = 5000
# Work that grew with the history would be tens of times slower with that backlog.
WORST_RATIO = 3


class Client:
    def __init__(self, address: str) -> None:
        self.connection = http.client.HTTPConnection(address)
        self.model = self.call("POST", "/v1/models", {"path": str(EXAMPLE)})["models"][0]["id"]

    def call(self, method: str, target: str, body: object = None) -> Any:
        self.connection.request(method, target, json.dumps(body) if body else None, {"Prefer": "wait"})
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status >= http.HTTPStatus.BAD_REQUEST:
            sys.exit(answer["detail"])
        return answer

    def submit(self, **options: object) -> Any:
        request = {"model": {"id": self.model}, "launches": 1, "iterations": 1, "warmup_s": 0}
        return self.call("POST", "/v1/jobs", request | {"cooldown_s": 0} | options)

    def time_first_launch(self) -> float:
        """From just before the request is sent until the worker's first timestamp."""
        sent = time.time()
        launch = self.submit()["result"]["measurements"][0]["launches"][0]
        return datetime.fromisoformat(launch["started_at"]).timestamp() - sent

    def time_list(self) -> float:
        start = time.perf_counter()
        self.call("GET", "/v1/jobs?page_size=20&state=succeeded")
        return time.perf_counter() - start


def median_ms(measure: Callable[[], float]) -> float:
    return 1000 * statistics.median(measure() for _ in range(REPEATS))


def report(daemon: psutil.Process, address: str) -> bool:
    print(f"Idle memory, at the start: {daemon.memory_info().rss / 1e6:.1f} MB")
    client = Client(address)
    measures = {"Submission to first launch": client.time_first_launch, "A page of jobs": client.time_list}
    fresh = {name: median_ms(measure) for name, measure in measures.items()}
    print(f"Idle memory, after {REPEATS} jobs: {daemon.memory_info().rss / 1e6:.1f} MB")

    # A setting that is not offered ends a job with no launch, which fills the history quickly.
    for _ in range(BACKLOG):
        client.submit(compute_units=["cpu_and_gpu"])
    ratios = {name: median_ms(measure) / fresh[name] for name, measure in measures.items()}
    for name, ratio in ratios.items():
        print(f"{name}: {fresh[name]:.1f} ms, and {ratio:.2f} times that after {BACKLOG:,} more jobs")
    print(f"Idle memory, at the end: {daemon.memory_info().rss / 1e6:.1f} MB")
    return max(ratios.values()) <= WORST_RATIO


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(ROOT / "build/bin/aneprofd"), "--listen", "127.0.0.1:0"]
        command += ["--data-dir", f"{folder}/data", "--lock-file", f"{folder}/lock"]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as daemon:
            try:
                assert daemon.stdout
                address = daemon.stdout.readline().strip().removeprefix("listening on http://")
                return 0 if report(psutil.Process(daemon.pid), address) else 1
            finally:
                daemon.terminate()


if __name__ == "__main__":
    sys.exit(main())
