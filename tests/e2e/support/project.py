"""A team's Git repository, with a suite file."""

import json
import os
import subprocess

# A fivefold slowdown shows in a few predictions, and interleaving would make five times as many.
QUICK_DEFAULTS = """
[defaults]
engine = "onnxruntime"
engine_options.threads = 1
launches = 1
iterations = 3
pairs = 5
interleave = false
warmup_iterations = 0
warmup_s = 0
cold = false
"""


class Project:
    def __init__(self, folder, daemon):
        self.folder = folder
        self.daemon = daemon
        folder.mkdir()
        # Without the variables of whatever CI runs the tests, and without their user's Git settings.
        self.environment = {name: os.environ[name] for name in ("PATH", "ASAN_OPTIONS") if name in os.environ}
        self.environment |= {"HOME": str(folder.parent), "ANEPROF_CACHE_DIR": str(folder.parent / "cache")}
        self.git("init", "--initial-branch=main")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        # Every commit has the same time, as after a rebase.
        environment = self.environment | {"GIT_COMMITTER_DATE": "2026-03-01T09:30:00Z"}
        return subprocess.run(
            command, cwd=self.folder, env=environment, check=True, capture_output=True, text=True
        ).stdout.strip()

    def commit(self, message="A change"):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def write_suite(self, text, defaults=QUICK_DEFAULTS):
        (self.folder / "aneprof.toml").write_text(text + defaults)

    def suite(self, *arguments, status=0, **variables):
        return self.daemon.cli(
            "suite", *arguments, status=status, cwd=self.folder, env=self.environment | variables
        )

    def batch(self, *arguments, **options):
        batch = json.loads(self.suite("--json", *arguments, **options).stdout)
        self.daemon.contract.check_document("batch", batch)
        return batch

    def plan(self, *arguments, **variables):
        return json.loads(self.suite("--check", "--json", *arguments, **variables).stdout)


def actions_of(batch):
    return {entry["benchmark"]: entry["action"] for entry in batch["entries"]}
