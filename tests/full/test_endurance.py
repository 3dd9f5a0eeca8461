"""Months on a lab Mac, in minutes."""

from concurrent.futures import ThreadPoolExecutor

import psutil
from chaos import kill_again_and_again
from harness import WAIT
from sample_models.model_builders import save_onnx


def test_200_kills_at_random_moments_lose_and_double_nothing(tmp_path):
    counts = kill_again_and_again(tmp_path, rounds=200)
    print(f"\nAfter 200 kills: {counts}")
    assert min(counts[name] for name in ("succeeded", "jobs run twice", "models", "deleted models")) >= 20


def test_2000_jobs_from_20_clients_leave_memory_descriptors_and_temporary_files_flat(daemon, tmp_path):
    model = save_onnx(tmp_path / "relu.onnx")
    process = psutil.Process(daemon.process.pid)

    def run_job(number):
        job_id = daemon.submit(model, submitter=f"client-{number % 20}", cold=False)
        if number % 7 == 0:
            return daemon.post(f"/v1/jobs/{job_id}/cancel").json()["state"]
        if number % 7 == 1:
            return list(daemon.events(job_id))[-1]["state"]
        return daemon.wait(job_id)["state"]

    readings = []
    with ThreadPoolExecutor(20) as clients:
        for _ in range(4):
            assert set(clients.map(run_job, range(500))) == {"succeeded", "canceled"}
            daemon.get("/v1/queue", WAIT).json()
            assert list((daemon.data / "scratch").iterdir()) == []
            readings.append((process.memory_info().rss / 1e6, process.num_fds(), process.num_threads()))
    print(f"\nMB, descriptors and threads after each 500 jobs: {readings}")
    (first_mb, first_descriptors, first_threads), (mb, descriptors, threads) = readings[0], readings[-1]
    assert mb < 1.15 * first_mb
    # The last connections may not have closed yet.
    assert descriptors <= first_descriptors + 4
    assert threads == first_threads
