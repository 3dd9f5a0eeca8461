"""PostgreSQL and an S3 server, on loopback and in temporary folders, for the tests and the benchmark."""

import hashlib
import json
import os
import pwd
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path
from types import TracebackType
from typing import Self

# The tests drop every variable of aneprof's but those of this form.
PROGRAMS_VARIABLE = "ANEPROF_TEST_POSTGRESQL_BIN"


def free_ports(wanted: int) -> list[int]:
    """From below the ports that the system hands out, so that one stays free while its server restarts."""
    ports: set[int] = set()
    while len(ports) < wanted:
        port = 10_000 + secrets.randbelow(20_000)
        with socket.socket() as trial:
            if trial.connect_ex(("127.0.0.1", port)) != 0:
                ports.add(port)
    return list(ports)


class Postgres:
    def __init__(self, *settings: str) -> None:
        self.programs = Path(os.environ[PROGRAMS_VARIABLE])
        self.folder = Path(tempfile.mkdtemp(prefix="aneprof-postgres-"))
        self.data = self.folder / "data"
        self.password = secrets.token_hex(8)
        (self.port,) = free_ports(1)
        self.numbers = count()
        self.is_running = False
        # It refuses to run as root.
        self.user = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        (self.folder / "password").write_text(self.password)
        if self.user:
            self.hand_over(self.user.pw_uid)
        self.run(
            "initdb", "--no-sync", "-U", "aneprof", "-E", "UTF8", "--no-locale", "--auth=scram-sha-256",
            "--pwfile=password", self.data,
        )  # fmt: skip
        own = [f"port = {self.port}", "listen_addresses = '127.0.0.1'", "unix_socket_directories = ''"]
        with (self.data / "postgresql.conf").open("a") as file:
            file.write("\n".join([*own, "max_connections = 200", *settings, ""]))
        self.start()

    def hand_over(self, user_id: int) -> None:
        for path in (self.folder, self.folder / "password"):
            os.chown(path, user_id, -1)
        try:
            self.run("postgres", "--version")
        except PermissionError:
            # The checkout is in root's home.
            self.programs = shutil.copytree(self.programs.parent, self.folder / "copy", symlinks=True) / "bin"

    def run(self, program: str, *arguments: str | Path) -> str:
        done = subprocess.run(
            [self.programs / program, *arguments],
            cwd=self.folder,
            user=self.user.pw_uid if self.user else None,
            env={"LC_ALL": "C"},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")
        return done.stdout

    def start(self) -> None:
        self.run("pg_ctl", "start", "--wait", "-D", self.data, "-l", self.folder / "log")
        self.is_running = True

    def stop(self, mode: str = "fast") -> None:
        """The mode `immediate` is a crash."""
        self.run("pg_ctl", "stop", "--wait", "-D", self.data, "-m", mode)
        self.is_running = False

    def url(self, database: str) -> str:
        return f"postgresql://aneprof:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        name = f"lab{next(self.numbers)}"
        self.query(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def query(self, url: str, sql: str) -> list[str]:
        """A line for each row, with | between its columns."""
        return self.run("psql", "--no-psqlrc", "-qAt", "-c", sql, url).splitlines()

    def close(self) -> None:
        if self.is_running:
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


class S3Server:
    """SeaweedFS, with one bucket and one pair of keys."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.access_key, self.secret_key = "aneprof", secrets.token_hex(16)
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        self.ports = dict(zip(parts, free_ports(len(parts)), strict=True))
        self.url = f"http://127.0.0.1:{self.ports['s3.port']}/models"
        keys = {"accessKey": self.access_key, "secretKey": self.secret_key}
        identity = {"name": "aneprof", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        folder.mkdir()
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        self.start()

    def start(self) -> None:
        command = [
            "weed",
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-master.peers=none",
            "-master.telemetry=false",
        ]
        command += ["-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0"]
        command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
        command += [f"-{part}={port}" for part, port in self.ports.items()]
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        # It says nothing when it is ready, so curl tries until it is.
        retries = ["-X", "PUT", "--retry", "100", "--retry-delay", "1", "--retry-connrefused"]
        try:
            self.request("", *retries)
            self.request("/ready", *retries, "--fail", body="ready")
        except BaseException:
            self.stop()
            raise

    def request(self, path: str, *options: str, body: str = "") -> str:
        signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{self.access_key}:{self.secret_key}"]
        # An older curl leaves this out.
        signing += ["-H", f"x-amz-content-sha256: {hashlib.sha256(body.encode()).hexdigest()}"]
        content = ["-H", "Content-Type: text/plain", "-d", body] if body else []
        command = ["curl", "--silent", "--noproxy", "*", *signing, *content, *options, self.url + path]
        return subprocess.check_output(command, text=True)

    def keys_under(self, prefix: str) -> list[str]:
        return re.findall("<Key>(.*?)</Key>", self.request(f"?list-type=2&prefix={prefix}"))

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
