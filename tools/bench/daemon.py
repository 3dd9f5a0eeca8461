"""A daemon of the benchmark's own, on loopback, and by default with a new data folder."""

import http.client
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil

from .commands import BenchError, Command, noting_peak, peak_mb_in
from .places import PROGRAMS

ENGINE = {"engine": "onnxruntime"}
# A setting that the engine does not offer ends a job with no launch.
NO_LAUNCH = {"compute_units": ["cpu_and_gpu"]}
BRIEF = {"launches": 1, "iterations": 1, "warmup_s": 0, "cooldown_s": 0}


def measurement_of(job: Any) -> Any:
    if job["state"] != "succeeded":
        raise BenchError(f"A job did not succeed: {job['error']}")
    return job["result"]["measurements"][0]


class Daemon:
    def __init__(self, address: str, process: psutil.Process) -> None:
        self.address = address
        self.process = process
        # Of the daemon or of its largest worker. Known once it has stopped.
        self.peak_mb = 0.0

    def fetch(self, method: str, target: str, body: bytes | None = None, wait: bool = False) -> bytes:
        with closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request(method, target, body, {"Prefer": "wait=600"} if wait else {})
            response = connection.getresponse()
            content = response.read()
        if response.status >= http.HTTPStatus.BAD_REQUEST:
            raise BenchError(json.loads(content)["detail"])
        return content

    def call(self, method: str, target: str, body: object = None, wait: bool = False) -> Any:
        return json.loads(self.fetch(method, target, json.dumps(body).encode() if body else None, wait))

    def add_model(self, path: Path) -> str:
        return str(self.call("POST", "/v1/models", {"path": str(path)})["models"][0]["id"])

    def submit(self, model: str, options: dict[str, Any], wait: bool = True) -> Any:
        return self.call("POST", "/v1/jobs", {"model": {"id": model}} | ENGINE | options, wait)

    def measure(self, model: str, options: dict[str, Any]) -> Any:
        return measurement_of(self.submit(model, options))

    def wait_for_measurement(self, job_id: str) -> Any:
        return measurement_of(self.call("GET", f"/v1/jobs/{job_id}", wait=True))

    def cli(self, *arguments: str | Path) -> Command:
        return [PROGRAMS / "aneprof", "--url", f"http://{self.address}", *arguments]

    def own_peak_mb(self) -> float:
        """So far, and without its workers."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6

    def forget_peak(self) -> None:
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")

    def resident_mb(self) -> float:
        return self.process.memory_info().rss / 1e6


@contextmanager
def new_daemon(*flags: str, data: Path | None = None) -> Iterator[Daemon]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command: Command = [
            PROGRAMS / "aneprofd",
            "--listen=127.0.0.1:0",
            f"--data-dir={data or folder / 'data'}",
            f"--lock-file={folder}/lock",
            f"--log-file={folder}/log",
            *flags,
        ]
        with subprocess.Popen(
            noting_peak(command, folder / "peak"), stdout=subprocess.PIPE, text=True
        ) as timer:
            assert timer.stdout
            address = timer.stdout.readline().strip().removeprefix("listening on http://")
            if not address:
                raise BenchError("The daemon did not start.")
            (process,) = psutil.Process(timer.pid).children()
            daemon = Daemon(address, process)
            try:
                yield daemon
            finally:
                process.terminate()
        daemon.peak_mb = peak_mb_in(folder / "peak")
