"""Daemons on one PostgreSQL database, each with a worker that can be held up or made to name another chip."""

import os
import signal
import time
from contextlib import ExitStack
from shlex import quote

from harness import PROGRAMS, TIMEOUT_S, Daemon
from stand_ins.faulty_worker import FaultyWorker


def eventually(look):
    """For what has no event, such as a line of a log."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


class Member(Daemon):
    def __init__(self, folder, *flags, chip=None, **options):
        folder.mkdir()
        self.worker = FaultyWorker(folder / "worker")
        if chip:
            real = quote(str(PROGRAMS / "aneprof-worker"))
            renaming = f"""sed 's/"chip":"[^"]*"/"chip":"{chip}"/'"""
            self.worker.before("probe", f'{real} "$@" 3>&1 | {renaming} >&3; exit')
        super().__init__(folder, "--worker", self.worker.path, *flags, **options)

    def hold_next_job(self):
        """Its warm launch waits for `release`. Returns a function that waits until it does."""
        for name in ("gate", "arrival"):
            os.mkfifo(self.worker.folder / name)
        self.worker.before("warm", 'rm "$folder/warm.sh"; echo >"$folder/arrival"; read -r _ <"$folder/gate"')
        return (self.worker.folder / "arrival").read_text

    def release(self):
        (self.worker.folder / "gate").write_text("\n")

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.thaw()
        super().stop()
        # A held launch whose daemon was killed would wait for ever for the other end of these pipes.
        for pipe in (self.worker.folder / "gate", self.worker.folder / "arrival"):
            if pipe.exists():
                other_end = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
                pipe.unlink()
                os.close(other_end)

    def states(self):
        return {machine["name"]: machine["state"] for machine in self.get("/v1/machines").json()["machines"]}

    def wait_for_log(self, text):
        eventually(lambda: text in self.log.read_text())


class Fleet(ExitStack):
    def __init__(self, folder, server):
        super().__init__()
        self.folder = folder
        self.server = server
        self.url = server.new_database()

    def add(self, name, *flags, lease_s=3600, **options):
        """With a lease that long, nothing is polled for, and only a notification can wake a daemon."""
        flags = ["--database", self.url, "--machine", name, "--lease-s", lease_s, *flags]
        member = Member(self.folder / name, *flags, **options)
        self.callback(member.stop)
        return member

    def query(self, sql):
        return self.server.query(self.url, sql)
