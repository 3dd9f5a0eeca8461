"""A project in which three benchmarks of thirty got slower."""

import random
from datetime import UTC, datetime, timedelta

# Each has the commit of its step, and the step's size. The smallest is the latest.
REGRESSIONS = {"b7": (10, 1.3), "b19": (14, 1.12), "b28": (20, 1.07)}


def import_regressions(daemon, machines=("mini-1", "mini-2")):
    chance, start = random.Random(0), datetime(2026, 1, 1, tzinfo=UTC)

    def result(machine, benchmark, commit):
        at, factor = REGRESSIONS.get(benchmark, (0, 1))
        level = 10 * (factor if commit >= at else 1)
        place = {"commit": f"c{commit}", "commit_time": (start + timedelta(days=commit)).isoformat()}
        return {
            "context": {"project": "asr", "benchmark": benchmark} | place,
            "machine": machine,
            "os_build": "25B2" if benchmark == "b7" and commit >= at else "25A1",
            "launches": [{"median_ms": level * chance.uniform(0.997, 1.003)} for _ in range(3)],
        }

    for machine in machines:
        daemon.import_results(
            [result(machine, f"b{n}", commit) for n in range(30) for commit in range(30)]
        ).json(201)
