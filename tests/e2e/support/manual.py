"""Follows a page of the manual as its reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from harness import PROGRAMS, ROOT, TIMEOUT_S

# A block's folder and variables last into the next, as they do in a terminal.
ONE_TERMINAL = """[ ! -f "$0" ] || . "$0"
trap '{ export -p; printf "cd %q" "$PWD"; } >"$0"' EXIT
"""


def steps_of(page):
    """Each block of commands or of a file's text, with the block of output that follows it."""
    return re.findall(
        r"```(sh|toml)\n(.*?)```\n(?:\n```text\n(.*?)```)?", (ROOT / page).read_text(), re.DOTALL
    )


def assert_shows(printed, shown):
    """In what a page shows, an ellipsis stands for any text."""
    pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("…"))
    assert re.search(pattern, printed, re.DOTALL), (
        f"The page shows:\n{shown}\nThe command printed:\n{printed}"
    )


class Reader:
    """A terminal in a folder that has the examples. `replacements` adapt the commands to the test."""

    def __init__(self, folder, environment, replacements=()):
        self.folder, self.replacements = folder / "reader", dict(replacements)
        self.folder.mkdir()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        path = [str(PROGRAMS), str(Path(sys.executable).parent), environment.get("PATH", os.environ["PATH"])]
        # A CI's variables would make each repository of a guide look like a pull request.
        inherited = {
            name: value for name, value in os.environ.items() if not re.match("CI$|CI_|GITHUB_|GITLAB_", name)
        }
        author = {
            f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")
        }
        self.environment = inherited | author | environment | {"PATH": os.pathsep.join(path)}

    def type(self, commands):
        for old, new in self.replacements.items():
            commands = commands.replace(old, new)
        done = subprocess.run(
            ["bash", "-ec", ONE_TERMINAL + commands, self.folder.parent / "terminal"],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=10 * TIMEOUT_S,
        )
        print(f"$ {commands}{done.stdout}")
        stated = re.search(r"# Exits with (\d)\n$", commands)
        assert done.returncode == (int(stated[1]) if stated else 0), done.stderr[-3000:]
        return done.stdout

    def follow(self, page):
        """Returns what each block of commands printed. A block of TOML names its file in its first line."""
        outputs = []
        for language, text, shown in steps_of(page):
            if language == "toml":
                (self.folder / text.splitlines()[0].removeprefix("# ")).write_text(text)
                continue
            outputs.append(self.type(text))
            assert_shows(outputs[-1], shown)
        return outputs
