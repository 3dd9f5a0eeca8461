import os
import re
import subprocess
import sys
from pathlib import Path

from harness import PATIENCE_S, PROGRAMS, ROOT


def test_the_ane_loop_goes_as_the_tutorial_shows(daemon, tmp_path):
    """Each block of commands is run, and must print the block of text that follows it."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join([str(PROGRAMS), str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = re.findall(
        r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / "docs/ane-loop.md").read_text(), re.DOTALL
    )
    assert sum(bool(shown) for _, shown in steps) == 3
    for commands, shown in steps:
        done = subprocess.run(
            ["sh", "-ec", commands],
            cwd=tmp_path,
            env=os.environ | {"PATH": path, "ANEPROF_URL": daemon.url},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        assert done.returncode == 0, done.stderr
        assert shown in done.stdout
