"""How long a comparison takes to reach a plain verdict."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..commands import BenchError
from ..daemon import Daemon, new_daemon
from ..figures import Figure, at_most, compare, seconds_of
from ..models import made

# The two ONNX files compute different things, so only their times are judged.
REQUEST = {"kind": "compare", "gates": ["predict_ms"], "engine_options": {"threads": 1}}
# The figure is a ratio of pairs, so each pair may be shorter than by default, which only adds noise.
BRIEFLY = {"budget_s": 0.15, "warmup_s": 0.05}


def seconds_to_verdict(daemon: Daemon, candidate: str, options: dict[str, Any], should_pass: bool) -> float:
    jobs = []
    seconds = seconds_of(lambda: jobs.append(daemon.submit(candidate, REQUEST | BRIEFLY | options)))
    if jobs[0]["result"]["comparison"]["passed"] != should_pass:
        raise BenchError(f"A comparison gave the wrong answer: {jobs[0]['result']['comparison']['gates']}")
    return seconds


def stopping_early() -> Iterator[Figure]:
    with new_daemon() as daemon:
        base, slower = (daemon.add_model(made(name) / "model.onnx") for name in ("short", "short-and-a-half"))
        for what, candidate in (("half as much work again", slower), ("no change", base)):
            run = partial(seconds_to_verdict, daemon, candidate, should_pass=candidate == base)
            sides = compare(
                partial(run, {"base": {"id": base}}), partial(run, {"base": {"id": base}, "pairs": 10})
            )
            yield Figure(
                f"A comparison's time, for {what}",
                "`--pairs 10`",
                at_most(0.5),
                sides.ratios(),
                sides.medians("s"),
            )
