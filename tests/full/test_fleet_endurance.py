"""A fleet on a bad day."""

import random
import re
from collections import Counter
from itertools import pairwise

from fleet import Fleet, eventually
from lab_servers import Postgres
from sample_models.model_builders import save_onnx

JOBS = 500
LEASE_S = 4


def wait_until_ended(fleet, count):
    eventually(
        lambda: int(fleet.query("SELECT COUNT(*) FROM jobs WHERE finished_at IS NOT NULL")[0]) >= count
    )


def freeze_past_its_lease(fleet, mac, witness):
    wait_until_held = mac.hold_next_job()
    wait_until_held()
    (job_id,) = fleet.query(f"SELECT id FROM jobs WHERE state = 'running' AND machine = '{mac.name}'")
    mac.freeze()
    mac.release()
    eventually(lambda: witness.job(job_id)["machine"] != mac.name)
    mac.thaw()
    mac.wait_for_log(f"Job {job_id} was no longer this machine's")


def assert_one_job_at_a_time(log):
    """By the daemon's own account, in which a new start of the daemon ends whatever ran."""
    running = None
    for line in log.splitlines():
        if started := re.search(r"Job (\S+) started on", line):
            assert running is None, line
            running = started[1]
        elif re.search(rf"Job {running} (succeeded|failed|was no longer)|keeps its data in", line):
            running = None


def test_500_jobs_end_exactly_once_through_kills_a_freeze_and_restarts_of_postgresql(tmp_path):
    chance = random.Random(0)
    with Postgres() as server, Fleet(tmp_path, server) as fleet:
        macs = [fleet.add(f"mac-{number}", lease_s=LEASE_S) for number in range(8)]
        for number, mac in enumerate(macs):
            mac.name = f"mac-{number}"
        model = {"id": macs[0].add_model(save_onnx(tmp_path / "relu.onnx"))["id"]}
        macs[0].post("/v1/queue/pause")
        ids = [
            chance.choice(macs).submit(
                None, model=model, submitter=f"client-{number % 5}", context={"benchmark": f"b{number % 50}"}
            )
            for number in range(JOBS)
        ]
        macs[0].post("/v1/queue/resume")

        wait_until_ended(fleet, 40)
        freeze_past_its_lease(fleet, macs[1], macs[0])
        for ended, step in enumerate(["kill", "fast", "kill", "lose", "immediate", "kill", "lose", "kill"]):
            wait_until_ended(fleet, 150 + 35 * ended)
            if step in ("fast", "immediate"):
                server.stop(step)
                server.start()
                continue
            victim = chance.choice([mac for mac in macs[1:] if mac.process.poll() is None])
            victim.kill()
            if step == "kill":
                victim.start()
        wait_until_ended(fleet, JOBS)

        jobs = macs[0].jobs()
        assert sorted(job["id"] for job in jobs) == sorted(ids)
        ends = Counter(job["error"]["code"] if job["error"] else job["state"] for job in jobs)
        assert set(ends) <= {"succeeded", "interrupted"}
        for job_id in ids:
            types = [event["type"] for event in macs[0].events(job_id)]
            assert (types.count("finished"), types[-1]) == (1, "finished")
        points = [point["job"] for series in macs[0].history(page_size=1000) for point in series["points"]]
        assert sorted(points) == sorted(job["id"] for job in jobs if job["state"] == "succeeded")
        for name in {job["machine"] for job in jobs}:
            spans = sorted((job["started_at"], job["finished_at"]) for job in jobs if job["machine"] == name)
            assert all(end <= start for (_, end), (start, _) in pairwise(spans))
        for mac in macs:
            assert_one_job_at_a_time(mac.log.read_text())
        reruns = sum(job["attempt"] > 1 for job in jobs)
        print(
            f"\n{dict(ends)}, {reruns} run again, by machine {dict(Counter(job['machine'] for job in jobs))}"
        )
        assert reruns >= 3
        assert len({job["machine"] for job in jobs}) == len(macs)
