"""What a fleet asks of PostgreSQL."""

import json
import re
import statistics
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote

from lab_servers import Postgres

from ..commands import BenchError, output_of
from ..daemon import new_daemon
from ..figures import ROUNDS, Figure, at_least, compare, rounded
from ..places import EXAMPLE, PROGRAMS

CLAIMS = 3200
SIMULATOR = PROGRAMS / "simulated-fleet"


class Lab:
    def __init__(self, server: Postgres, folder: Path) -> None:
        self.server = server
        self.job_file, self.script = folder / "job.json", folder / "claim.sql"
        with new_daemon() as daemon:
            job = daemon.submit(daemon.add_model(EXAMPLE), {"ops": True, "samples": True, "cooldown_s": 0})
        self.job_file.write_text(json.dumps(job))
        statement = output_of([SIMULATOR, "statement"])
        for number, variable in enumerate([":client_id", ":session", ":now"], 1):
            statement = statement.replace(f"${number}", variable)
        self.script.write_text(statement)

    def new_queue(self, machines: int, jobs: int) -> str:
        url = self.server.new_database()
        output_of([SIMULATOR, "prepare", url, str(machines), str(jobs // machines), self.job_file])
        self.server.query(url, "CHECKPOINT")
        return url

    def drop(self, url: str) -> None:
        if self.server.query(url, "SELECT 1 FROM jobs WHERE state = 'queued' LIMIT 1"):
            raise BenchError("A side left jobs unclaimed.")
        self.server.query(self.server.url("postgres"), f"DROP DATABASE {url.rpartition('/')[2]}")

    def our_rate(self, task: str, machines: int, jobs: int) -> float:
        url = self.new_queue(machines, jobs)
        seconds = output_of([SIMULATOR, task, url, str(machines), str(jobs // machines), self.job_file])
        self.drop(url)
        return jobs / float(seconds)

    def notification_rate(self, machines: int) -> float:
        count, url = 200, self.server.url("postgres")
        return (
            machines
            * count
            / float(output_of([SIMULATOR, "notify", url, str(machines), str(count), self.job_file]))
        )

    def pgbench_rate(self, machines: int) -> float:
        url = self.new_queue(machines, CLAIMS)
        # The planner's settings are those of the daemon's connections.
        settings = [
            "enable_seqscan=off",
            "enable_bitmapscan=off",
            "jit=off",
            "plan_cache_mode=force_generic_plan",
        ]
        options = quote(" ".join(f"-c {setting}" for setting in settings))
        flags = f"-n -M prepared -c {machines} -j {machines} -t {CLAIMS // machines}".split()
        flags += ["-D", "session=1", "-D", "now=1"]
        report = output_of(
            [self.server.programs / "pgbench", *flags, "-f", self.script, f"{url}?options={options}"]
        )
        self.drop(url)
        return float(re.findall(r"tps = (\S+)", report)[0])


def beside_pgbench() -> Iterator[Figure]:
    with Postgres() as server, tempfile.TemporaryDirectory() as folder:
        lab = Lab(server, Path(folder))
        for machines in (1, 8, 64):
            sides = compare(
                partial(lab.our_rate, "claim", machines, CLAIMS), partial(lab.pgbench_rate, machines)
            )
            detail = sides.medians("claims a second")
            if machines == 64:
                whole = statistics.median(lab.our_rate("run", machines, 128) for _ in range(ROUNDS))
                detail += f". Whole jobs, each with 100 stages and a result: {rounded(whole)} a second"
                heard = statistics.median(lab.notification_rate(machines) for _ in range(ROUNDS))
                detail += f". Notifications delivered: {rounded(heard)} a second"
            what = f"Claims on PostgreSQL, by {machines} simulated machine{'s' * (machines > 1)}"
            yield Figure(what, "`pgbench` with the claim's statement", at_least(0.5), sides.ratios(), detail)
