"""Stands in for launchctl and systemctl. It records each call, and really starts and stops the daemon.

test_service.py puts it on the PATH under both names. Its state is in $STAND_IN_STATE.
"""

import json
import os
import plistlib
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

STATE = Path(os.environ["STAND_IN_STATE"])
PID = STATE / "pid"
LOADED = STATE / "loaded"


def start(command, environment, stderr_path):
    with Path(stderr_path).open("ab") as stderr:
        # Like the real ones, it passes on little of the caller's environment.
        kept = {name: value for name, value in os.environ.items() if name in ("HOME", "ANEPROF_LOCK_FILE")}
        daemon = subprocess.Popen(
            command,
            env=kept | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            start_new_session=True,
        )
    PID.write_text(str(daemon.pid))


def stop():
    if PID.exists():
        with suppress(psutil.NoSuchProcess):
            daemon = psutil.Process(int(PID.read_text()))
            daemon.terminate()
            daemon.wait()
        PID.unlink()


def start_plist():
    plist = plistlib.loads(Path(json.loads(LOADED.read_text())["plist"]).read_bytes())
    start(plist["ProgramArguments"], plist["EnvironmentVariables"], plist["StandardErrorPath"])


def launchctl(verb, target, *rest):
    has_domain = not (target.startswith("gui/") and (STATE / "headless").exists())
    is_loaded = LOADED.exists() and json.loads(LOADED.read_text())["target"] == target
    if not has_domain:
        sys.exit("Failed: 125: Domain does not support specified action")
    if verb == "bootstrap":
        if LOADED.exists():
            sys.exit("Bootstrap failed: 5: Input/output error")
        label = plistlib.loads(Path(rest[0]).read_bytes())["Label"]
        LOADED.write_text(json.dumps({"target": f"{target}/{label}", "plist": rest[0]}))
        start_plist()
    elif verb == "enable" or target == f"gui/{os.getuid()}":
        return
    elif not is_loaded:
        sys.exit("Could not find service")
    elif verb == "kickstart":
        start_plist()
    elif verb == "bootout":
        stop()
        LOADED.unlink()


def systemctl(_, verb, unit=None):
    if (STATE / "headless").exists():
        sys.exit("Failed to connect to bus: No medium found")
    if verb == "start":
        text = (Path.home() / ".config/systemd/user" / unit).read_text().replace("%%", "%").replace("$$", "$")
        fields = dict(line.split("=", 1) for line in text.splitlines() if "=" in line)
        start(
            shlex.split(fields["ExecStart"]),
            dict([fields["Environment"].split("=")]),
            fields["StandardError"].removeprefix("append:"),
        )
    elif verb == "stop":
        stop()


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    with (STATE / "calls").open("a") as calls:
        print(json.dumps(arguments), file=calls)
    {"launchctl": launchctl, "systemctl": systemctl, "stop": stop}[name](*arguments)
