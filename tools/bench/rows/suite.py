"""What a pull request waits for, when it changes one model of many."""

import json
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..commands import BenchError, output_of
from ..daemon import new_daemon
from ..figures import Figure, at_most, compare, seconds_of
from ..models import made

# Noise decides how many pairs a comparison takes by default, and would decide the ratio too. So both sides
# take the fewest that a comparison can, which makes the suite's own work count the most.
PAIRS = 3
SUITE = f"""
[[benchmark]]
path = "models/*.mlpackage"
engine = "onnxruntime"
engine_options.threads = 1
launches = 1
pairs = {PAIRS}
"""
# Noise can leave a comparison unchecked, and its time still counts then.
STATUSES = [0, 5]


def git(folder: Path, *arguments: str) -> None:
    output_of(["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", *arguments], folder)


def with_one_of_twenty_changed() -> Iterator[Figure]:
    source = made("suite")
    base, changed = source / "0/model.mlpackage", source / "retrained/model.mlpackage"
    with new_daemon() as daemon, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "aneprof.toml").write_text(SUITE)
        for model in source.glob("[0-9]*"):
            shutil.copytree(model / "model.mlpackage", folder / f"models/{model.name}.mlpackage")
        git(folder, "init", "--initial-branch=main")
        git(folder, "add", "--all")
        git(folder, "commit", "--message=Add the models")
        output_of(daemon.cli("suite"), folder)
        git(folder, "checkout", "-b", "retrained")
        shutil.copytree(changed, folder / "models/0.mlpackage", dirs_exist_ok=True)
        git(folder, "commit", "--all", "--message=Retrain one model")
        entries = json.loads(output_of(daemon.cli("suite", "--json"), folder, STATUSES))["entries"]
        if Counter(entry["action"] for entry in entries) != {"compared": 1, "unchanged": 19}:
            raise BenchError("The suite did not compare one model and skip the others.")

        # A suite simulates a changed model by default, so the lone comparison does too.
        alone = daemon.cli(
            "compare", base, changed, "--engine=onnxruntime", "--threads=1", "--simulate", f"--pairs={PAIRS}"
        )
        sides = compare(
            partial(seconds_of, partial(output_of, daemon.cli("suite"), folder, STATUSES)),
            partial(seconds_of, partial(output_of, alone, folder, STATUSES)),
        )
    what = "A suite of 20 benchmarks of which one changed, time"
    yield Figure(what, "that one's comparison alone", at_most(1.15), sides.ratios(), sides.medians("s"))
