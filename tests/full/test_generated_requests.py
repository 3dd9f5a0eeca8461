"""Has schemathesis make up requests for every route, valid and not."""

import subprocess
import sys
from pathlib import Path

from harness import EXAMPLE, QUICK, WAIT

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
# A draining queue rightly answers 503, and a paused one would keep a client waiting.
QUEUE_CHANGES = "^/v1/queue/(pause|drain)$"


def config_with_stored_ids(daemon):
    """Made-up ids would reach no more than the 404 of these routes."""
    batch = daemon.post("/v1/batches", {"jobs": [{"model": {"path": str(EXAMPLE)}} | QUICK]}, WAIT).json()
    (job,) = batch["jobs"]
    parameters = {
        "jobs/": {"id": job["id"]},
        "models/": {"id": job["model"]["id"]},
        "batches/": {"id": batch["id"]},
        "blobs/": {"digest": daemon.put_blob(b"stored")},
        "backups/": {"digest": daemon.post("/v1/backups").json(201)["database"]["digest"]},
        "schemas/": {"name": "job"},
        "compare": {"base": job["id"], "candidate": job["id"]},
    }
    lines = []
    for prefix, values in parameters.items():
        lines += ["[[operations]]", f'include-name-regex = "^GET /v1/{prefix}"']
        lines += [f'parameters.{name} = "{value}"' for name, value in values.items()]
    return "\n".join(lines)


def test_schemathesis_finds_no_fault_on_any_route(daemon, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(config_with_stored_ids(daemon))
    # With a token in use, no made-up path is opened.
    daemon.user("someone")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{daemon.url}/v1/openapi.json"]
    command += [f"--header=Authorization: Bearer {daemon.token}", f"--checks={','.join(CHECKS)}"]
    command += ["--seed=1", "--max-examples=100", "--phases=examples,coverage,fuzzing", "--no-color"]
    command += ["--suppress-health-check=all", "--request-timeout=120"]
    for selection in ("--exclude-path-regex", "--include-path-regex"):
        done = subprocess.run(
            [*command, selection, QUEUE_CHANGES], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        print(done.stdout[done.stdout.index("SUMMARY") :])
