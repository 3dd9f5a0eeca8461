"""An account in which `aneprof service` can be tried."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

from harness import PROGRAMS, TIMEOUT_S

LABEL = "dev.aneprof.daemon"
STAND_IN = Path(__file__).with_name("service_stand_in.py")


class Account:
    """A home folder with an awkward name, and a stand-in for its service manager."""

    def __init__(self, folder, manager, programs=PROGRAMS):
        self.programs = programs
        self.home = folder / 'R&D <lab> "100%" $HOME {caf\u00e9}'
        self.state = folder / "state"
        self.system = folder / "Library"
        self.data = self.home / (
            "Library/Application Support/aneprof" if manager == "launchd" else ".local/share/aneprof"
        )
        self.plist = self.home / f"Library/LaunchAgents/{LABEL}.plist"
        self.state.mkdir()
        for name in ("launchctl", "systemctl"):
            (self.state / name).write_text(
                f'#!/bin/sh\nexec {shlex.join([sys.executable, str(STAND_IN), name])} "$@"\n'
            )
            (self.state / name).chmod(0o755)
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.state}:/usr/bin:/bin",
            "STAND_IN_STATE": str(self.state),
            "ANEPROF_SERVICE_MANAGER": manager,
            "ANEPROF_SYSTEM_LIBRARY": str(self.system),
            "ANEPROF_LOCK_FILE": str(folder / "lock"),
        }
        # So that no test takes the default port.
        for data in (self.data, self.system / "Application Support/aneprof"):
            data.mkdir(parents=True)
            (data / "aneprofd.toml").write_text('listen = "127.0.0.1:0"\n')

    def cli(self, *arguments, status=0):
        done = subprocess.run(
            [self.programs / "aneprof", *arguments],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def service(self, *arguments, status=0):
        return json.loads(self.cli("service", *arguments, "--json", status=status).stdout)

    def changes(self):
        """The calls since the last look, less those that only ask."""
        calls = [json.loads(line) for line in (self.state / "calls").read_text().splitlines()]
        (self.state / "calls").write_text("")
        return [call for call in calls if call[0] != "print"]
