"""A real aneprofd, and a client that checks each of its responses against the schemas that it serves."""

import atexit
import copy
import fcntl
import hashlib
import http.client
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import urlencode

from areas import require
from contract import Contract, parse_events
from lab_servers import Postgres

ROOT = Path(__file__).resolve().parents[3]
PROGRAMS = Path(os.environ.get("ANEPROF_TEST_BIN", ROOT / "build/bin")).resolve()
EXAMPLE = ROOT / "examples/keyword-spotter.mlpackage"
IREE_TOOLS = Path(sys.executable).parent
# Only a test that is failing waits this long.
TIMEOUT_S = 120
WAIT = {"Prefer": f"wait={TIMEOUT_S}"}
# On a Mac the default engine would be another.
QUICK = {
    "engine": "onnxruntime",
    "launches": 1,
    "iterations": 2,
    "warmup_iterations": 0,
    "warmup_s": 0,
    "cooldown_s": 0,
}
QUICK_FLAGS = ["--engine", "onnxruntime", "--launches", "1", "--iterations", "2", "--warmup-s", "0"]

# Each of the daemon's flags is also a variable, so a developer's own must not reach the tests' programs.
for name in set(os.environ) - {"ANEPROF_REQUIRE_DOUBLE"}:
    if name.startswith("ANEPROF_") and not name.startswith("ANEPROF_TEST_"):
        del os.environ[name]
# A busy or full machine must not hold the tests up. Those of these settings give their own values.
TEST_SETTINGS = {"ANEPROF_MAX_COOLDOWN_S": "0", "ANEPROF_MIN_FREE_BYTES": "0", "ANEPROF_RETRY_S": "0"}
os.environ |= TEST_SETTINGS
# A daemon has IREE and coremltools only where a test gives them.
os.environ["ANEPROF_TOOLS_DIR"] = str(ROOT / "build/no-tools")
os.environ["PATH"] = os.pathsep.join(
    folder for folder in os.environ["PATH"].split(os.pathsep) if not Path(folder, "iree-compile").exists()
)


def common_postgres():
    """A server for the tests that do not stop it."""
    if os.environ.get("ANEPROF_TEST_DATABASE") != "postgresql":
        require("servers")
    return start_postgres_once()


@cache
def start_postgres_once():
    server = Postgres("fsync = off")
    atexit.register(server.close)
    return server


def usual_database():
    """Nothing for SQLite."""
    return (
        common_postgres().new_database() if os.environ.get("ANEPROF_TEST_DATABASE") == "postgresql" else None
    )


def digest_of(content):
    return "sha256:" + hashlib.sha256(content).hexdigest()


def run_cli(*arguments, status=0, **variables):
    """For commands that are given no URL."""
    done = subprocess.run(
        [PROGRAMS / "aneprof", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
        env=os.environ | variables,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def refusal(folder, **flags):
    """Starts a daemon that must not start, and returns what it said."""
    flags = {"listen": "127.0.0.1:0", "data_dir": folder / "data", "lock_file": folder / "lock"} | flags
    command = [
        PROGRAMS / "aneprofd",
        *(f"--{name.replace('_', '-')}={value}" for name, value in flags.items()),
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)
    assert (done.returncode in (1, 2), done.stdout) == (True, "")
    return done.stderr


def only_measurement(job):
    (measurement,) = job["result"]["measurements"]
    return measurement


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self, expected_status=200):
        assert self.status == expected_status, self.body
        return json.loads(self.body)

    def problem(self, status, code):
        """Asserts that this is that problem, and returns its detail."""
        problem = self.json(status)
        assert (problem["status"], problem["code"]) == (status, code), problem
        return problem["detail"]


class Daemon:
    def __init__(self, folder, *flags, lock_file=None, environment=None, tls=None):
        folder.mkdir(exist_ok=True)
        self.tls = tls
        self.data = folder / "data"
        self.log = folder / "log"
        self.lock_file = lock_file or folder / "lock"
        self.command = [PROGRAMS / "aneprofd", "--listen", "127.0.0.1:0", "--data-dir", self.data]
        self.command += ["--lock-file", self.lock_file, *map(str, flags)]
        self.postgres_url = None if "--database" in flags else usual_database()
        if self.postgres_url:
            self.command += ["--database", self.postgres_url]
        self.environment = os.environ | (environment or {})
        self.start()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=subprocess.PIPE, stderr=log, text=True, env=self.environment
            )
        with self.process.stdout:
            line = self.process.stdout.readline()
        scheme = "https" if self.tls else "http"
        assert line.startswith(f"listening on {scheme}://127.0.0.1:"), self.log.read_text()
        self.token = (self.data / "owner-token").read_text().strip()
        self.url = line.split()[-1]
        self.port = int(self.url.rpartition(":")[2])
        with closing(self.connect()) as connection:
            connection.request("GET", "/v1/openapi.json", headers=self.credentials())
            self.contract = Contract(json.load(connection.getresponse()))

    def stop(self):
        """A sanitizer's finding, a leak too, shows here as another exit status."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            assert self.process.wait(TIMEOUT_S) == 0, self.log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def keep_port(self):
        """Later starts listen where this one does."""
        self.command[self.command.index("--listen") + 1] = f"127.0.0.1:{self.port}"

    def credentials(self):
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def holding(self, token):
        """A client with that token in place of the owner's, until the next restart."""
        client = copy.copy(self)
        client.token = token
        return client

    def user(self, name, scope="submit"):
        return self.holding(self.post("/v1/tokens", {"name": name, "scope": scope}).json(201)["token"])

    @contextmanager
    def queue_held(self):
        """Takes the machine's lock as another daemon would, so that jobs stay queued."""
        with self.lock_file.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def stored_files(self):
        """Their digests, as found without the daemon's help."""
        if self.postgres_url:
            return common_postgres().query(self.postgres_url, "SELECT digest FROM files")
        return [f"sha256:{file.name}" for file in (self.data / "blobs").iterdir()]

    def change_database(self, sql):
        if self.postgres_url:
            common_postgres().query(self.postgres_url, sql)
        else:
            with closing(sqlite3.connect(self.data / "aneprof.db", autocommit=True)) as database:
                database.execute(sql)

    def age_files(self):
        """As if nobody had asked for any in decades, once the daemon has restarted."""
        if self.postgres_url:
            self.change_database("UPDATE files SET stored_at = 1, asked_at = 1")
        for file in self.data.glob("blobs/*"):
            os.utime(file, (0, 0))

    def raw_socket(self):
        return socket.create_connection(("127.0.0.1", self.port), TIMEOUT_S)

    def reply_on(self, connection, method="GET", target="/"):
        response = http.client.HTTPResponse(connection, method=method)
        response.begin()
        return self.read_reply(response, method, target)

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT_S, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)

    def read_reply(self, response, method, target):
        reply = Reply(response.status, response.headers, response.read())
        self.contract.check_response(method, target, reply.status, reply.headers["Content-Type"], reply.body)
        return reply

    def request(self, method, target, body=None, headers=None):
        with closing(self.connect()) as connection:
            content = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(method, target, content, self.credentials() | (headers or {}))
            return self.read_reply(connection.getresponse(), method, target)

    def get(self, target, headers=None):
        return self.request("GET", target, headers=headers)

    def post(self, target, body=None, headers=None):
        return self.request("POST", target, body, headers)

    def delete(self, target):
        return self.request("DELETE", target)

    def upload(self, content, name="m.onnx"):
        return self.post(f"/v1/models?filename={name}", content)

    def put_blob(self, content):
        return json.loads(self.request("PUT", f"/v1/blobs/{digest_of(content)}", content).body)["digest"]

    def add_model(self, path):
        (model,) = self.post("/v1/models", {"path": str(path)}).json(201)["models"]
        return model

    def post_job(self, path, headers=None, **options):
        return self.post("/v1/jobs", {"model": {"path": str(path)}} | QUICK | options, headers)

    def submit(self, path, **options):
        reply = self.post_job(path, **options)
        return reply.json(200 if reply.status == 200 else 202)["id"]

    def job(self, job_id):
        return self.get(f"/v1/jobs/{job_id}").json()

    def jobs(self, **query):
        """All of them, oldest first."""
        found, token = [], None
        while token != "":
            paging = {"page_size": 1000, "page_token": token or ""}
            page = self.get(f"/v1/jobs?{urlencode(query | paging)}").json()
            found += page["jobs"]
            token = page["next_page_token"]
        return found[::-1]

    def wait(self, job_id):
        return self.get(f"/v1/jobs/{job_id}", WAIT).json()

    def profile(self, path, **options):
        return self.post_job(path, WAIT, **options).json()

    def compare(self, base, candidate, /, **options):
        return self.profile(
            candidate, **({"kind": "compare", "base": {"path": str(base)}, "pairs": 4} | options)
        )

    def import_results(self, body, **query):
        return self.post(f"/v1/results?{urlencode(query)}", body.encode() if isinstance(body, str) else body)

    def history(self, **query):
        return self.get(f"/v1/history?{urlencode(query)}").json()["series"]

    def report_formats(self):
        parameters = self.contract.openapi["paths"]["/v1/jobs/{id}/report"]["get"]["parameters"]
        return next(one["schema"]["enum"] for one in parameters if one.get("name") == "format")

    def predict(self, path, **query):
        query = urlencode({name: str(value).lower() for name, value in query.items()})
        return self.get(f"/v1/models/{self.add_model(path)['id']}/fallback?{query}").json()

    def measure_fallback(self, path, **options):
        job = self.profile(path, kind="fallback", engine="coreml", ops=True, **options)
        assert job["state"] == "succeeded", job["error"]
        return job["result"]["fallback"]

    def events(self, job_id):
        """Yields a job's events as they happen."""
        with closing(self.connect()) as connection:
            connection.request("GET", f"/v1/jobs/{job_id}/events", headers=self.credentials())
            with connection.getresponse() as response:
                for _, _, event in parse_events(response):
                    self.contract.check_document("job-event", event)
                    yield event

    def wait_for_stage(self, job_id, stage, attempt=1):
        for event in self.events(job_id):
            attempt -= event["type"] == "started"
            if attempt == 0 and event.get("progress", {}).get("stage") == stage:
                return
        raise AssertionError(f"The job ended before {stage}: {self.job(job_id)['error']}")

    def cli_command(self, *arguments):
        return [PROGRAMS / "aneprof", "--url", self.url, *map(str, arguments)]

    def cli(self, *arguments, status=0, **options):
        options.setdefault("env", os.environ | {"ANEPROF_TOKEN": self.token or ""})
        done = subprocess.run(
            self.cli_command(*arguments), capture_output=True, text=True, timeout=TIMEOUT_S, **options
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def cli_json(self, schema_name, *arguments, status=0):
        document = json.loads(self.cli(*arguments, "--json", status=status).stdout)
        self.contract.check_document(schema_name, document)
        return document
