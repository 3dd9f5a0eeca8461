"""Kills a daemon while clients upload, submit, wait and delete, and then holds it to what it acknowledged."""

import http.client
import os
import random
import select
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

from harness import TIMEOUT_S, WAIT, Daemon, digest_of
from sample_models.model_builders import padded_onnx, save_onnx
from stand_ins.faulty_worker import FaultyWorker
from stored_data import assert_database_is_sound, assert_files_are_sound

ALWAYS_CLEANING = ["--clean-up-interval-s", 0.02, "--keep-unused-s", 0, "--keep-details-days", 0]


class Clients:
    def __init__(self, daemon, model):
        self.daemon = daemon
        self.model = model
        self.numbers = count()
        self.answers = threading.Semaphore(0)
        self.models, self.deleted, self.unanswered = set(), set(), set()
        self.jobs, self.results = {}, {}

    def new_model(self, chance):
        content = padded_onnx(self.model, next(self.numbers), chance.randrange(1_500_000))
        (model,) = self.daemon.upload(content).json(201)["models"]
        assert model["id"] == digest_of(content)
        return model["id"]

    def upload(self, chance):
        self.models.add(self.new_model(chance))

    def upload_and_delete(self, chance):
        model = self.new_model(chance)
        if self.daemon.delete(f"/v1/models/{model}").status == 204:
            self.deleted.add(model)

    def submit(self, _):
        """What was cut off is sent again, as a client would."""
        key = min(self.unanswered, default=f"job {next(self.numbers)}")
        self.unanswered.add(key)
        options = {"headers": {"Idempotency-Key": key}, "context": {"commit": key}, "cold": False}
        self.jobs[key] = self.daemon.submit(self.model, **options)
        self.unanswered.remove(key)
        self.answers.release()
        if len(self.jobs) % 3 == 0:
            self.results[key] = self.daemon.wait(self.jobs[key])["result"]

    def work(self, step, seed):
        chance = random.Random(seed)
        with suppress(ConnectionError, http.client.IncompleteRead):
            while True:
                step(chance)
                self.answers.release()


def wait_until_no_worker_lives(alive):
    while True:
        assert select.select([alive], [], [], TIMEOUT_S)[0], "A worker outlived its daemon"
        with suppress(BlockingIOError):
            if os.read(alive, 1) == b"":
                return


def run_round(daemon, clients, chance):
    clients.answers = threading.Semaphore(0)
    with ThreadPoolExecutor(3) as threads:
        steps = [clients.upload, clients.upload_and_delete, clients.submit]
        working = [threads.submit(clients.work, step, chance.random()) for step in steps]
        # The others are then somewhere in their own requests, and the queue in a job.
        were_answered = all(clients.answers.acquire(timeout=TIMEOUT_S) for _ in range(chance.randrange(16)))
        daemon.kill()
    for client in working:
        client.result()
    assert were_answered


def check_promises(daemon, clients):
    while clients.unanswered:
        clients.submit(None)
    daemon.get("/v1/queue", WAIT).json()
    jobs = daemon.jobs()
    assert sorted((job["request"]["context"]["commit"], job["id"]) for job in jobs) == sorted(
        clients.jobs.items()
    )
    ends = Counter(job["error"]["code"] if job["error"] else job["state"] for job in jobs)
    assert set(ends) <= {"succeeded", "interrupted"}
    points = [point["job"] for series in daemon.history() for point in series["points"]]
    assert sorted(points) == sorted(job["id"] for job in jobs if job["state"] == "succeeded")
    for key, result in clients.results.items():
        assert daemon.job(clients.jobs[key])["result"] == result
    for models, status in [(clients.models, 200), (clients.deleted, 404)]:
        assert {daemon.get(f"/v1/models/{model}").status for model in models} <= {status}
    assert_files_are_sound(daemon.data)
    counts = {"jobs": len(jobs), "models": len(clients.models), "deleted models": len(clients.deleted)}
    return counts | ends | {"jobs run twice": sum(job["attempt"] > 1 for job in jobs)}


def kill_again_and_again(folder, rounds):
    worker = FaultyWorker(folder / "worker")
    alive = os.open(worker.folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
    for launch in ("probe", "inspect", "check_inputs", "cold", "warm", "plan"):
        worker.before(launch, 'exec 9>"$folder/alive"')
    daemon = Daemon(folder / "daemon", "--worker", worker.path, *ALWAYS_CLEANING)
    clients = Clients(daemon, save_onnx(folder / "relu.onnx"))
    chance = random.Random(0)
    try:
        for _ in range(rounds):
            run_round(daemon, clients, chance)
            wait_until_no_worker_lives(alive)
            assert_database_is_sound(daemon.data)
            daemon.start()
        return check_promises(daemon, clients)
    finally:
        daemon.stop()
        os.close(alive)
