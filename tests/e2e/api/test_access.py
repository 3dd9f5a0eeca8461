"""Tokens, their scopes, and what else keeps strangers out."""

import json
import re
import stat

import pytest
from harness import EXAMPLE, PROGRAMS, WAIT, digest_of, refusal, run_cli
from reference.tables import read_tables
from sample_models.model_builders import files_of, save_onnx

SCOPES = ["read", "submit", "admin"]


def route_table():
    return {(route["method"], route["path"]): route["scope"] for route in read_tables(PROGRAMS)["routes"]}


def test_every_route_with_data_refuses_a_missing_wrong_revoked_or_too_weak_token(daemon):
    users = {scope: daemon.user(scope, scope) for scope in SCOPES}
    revoked = daemon.user("gone", "admin")
    daemon.delete("/v1/tokens/gone").json()
    forged = users["admin"].token[:-1] + ("1" if users["admin"].token.endswith("0") else "0")
    routes = route_table()
    for path in ("/", "/assets/{name}", "/llms.txt", "/healthz"):
        assert routes.pop(("GET", path)) == ""
    assert daemon.holding(None).get("/healthz").json()["status"] == "ok"
    assert len(routes) > 30

    for (method, pattern), needed in routes.items():
        target = re.sub(r"\{\w+\}", "x", pattern)
        for stranger in (daemon.holding(None), daemon.holding(forged), daemon.holding("anp_"), revoked):
            reply = stranger.request(method, target)
            reply.problem(401, "unauthorized")
            assert reply.headers["WWW-Authenticate"].startswith("Bearer")
        for scope, user in users.items():
            is_too_weak = SCOPES.index(scope) < SCOPES.index(needed)
            assert (user.request(method, target).status == 403) == is_too_weak, (method, target, scope)
        assert method == "GET" or needed != "read"


def test_the_openapi_document_states_each_routes_scope(module_daemon):
    stated = {
        (method.upper(), path): [scope for one in operation["security"] for scope in one.get("token", [])]
        for path, operations in module_daemon.contract.openapi["paths"].items()
        for method, operation in operations.items()
        if method != "head"
    }
    assert stated == {route: [scope] if scope in SCOPES else [] for route, scope in route_table().items()}


def test_a_token_is_shown_once_and_is_in_no_file_and_no_log(start_daemon, relu):
    daemon = start_daemon("--path-roots", relu.parent)
    token = daemon.cli("token", "create", "ci-asr").stdout.strip()
    user = daemon.holding(token)
    assert user.profile(relu)["submitter"] == "ci-asr"
    answers = [user.get(f"/v1/jobs/{token}"), user.get(f"/{token}"), user.get(f"/v1/jobs?token={token}")]
    assert [answer.status for answer in answers] == [404, 404, 400]
    daemon.delete(f"/v1/tokens/{token}").problem(404, "not_found")

    secret = token.rpartition("_")[2].encode()
    shown = [daemon.get(target).body for target in ("/v1/tokens", "/v1/jobs", "/metrics")]
    assert [text for text in [*shown, *files_of(daemon.data.parent).values()] if secret in text] == []


def test_revoking_the_last_token_does_not_open_the_daemon(daemon):
    token = daemon.user("only").token
    assert "only" in daemon.cli("token", "revoke", "only").stdout
    daemon.restart()
    assert "revoked" in daemon.holding(token).cli("jobs", status=2).stderr
    assert "ANEPROF_TOKEN" in daemon.holding(None).cli("jobs", status=2).stderr


def test_a_name_has_one_token_at_a_time(daemon):
    daemon.user("ci")
    for taken in ("ci", "owner"):
        daemon.post("/v1/tokens", {"name": taken}).problem(409, "conflict")
    daemon.post("/v1/tokens", {"name": "two\nlines"}).problem(400, "invalid_request")
    daemon.delete("/v1/tokens/ci").json()
    assert daemon.user("ci", "read").get("/v1/machine").status == 200
    listed = daemon.cli_json("token-list", "token", "list")["tokens"]
    assert [(one["scope"], one["revoked_at"] is None) for one in listed] == [
        ("submit", False),
        ("read", True),
    ]


def test_a_token_is_taken_as_it_is_pasted(daemon):
    token = daemon.user("ci").token
    assert daemon.holding(f" {token}\r\n").cli("jobs").returncode == 0
    assert daemon.get("/v1/jobs", {"Authorization": f"bearer  {token}"}).status == 200
    assert token not in daemon.holding(f"{token}\nX-Other: 1").cli("jobs", status=2).stderr


@pytest.mark.usefixtures("sqlite")
def test_the_first_token_is_made_before_the_daemon_first_starts(start_daemon, tmp_path):
    # No machine has this address, which is for documentation, so listening is all that can still fail.
    flags = {"listen": "192.0.2.1:0", "data_dir": tmp_path / "daemon-0/data"}
    assert "aneprof token create" in refusal(tmp_path, **flags)
    command = ["token", "create", "ci", "--scope", "read", "--data-dir", flags["data_dir"], "--json"]
    made = json.loads(run_cli(*command).stdout)
    assert "Cannot listen" in refusal(tmp_path, **flags)

    daemon = start_daemon()
    assert daemon.holding(made["token"]).get("/v1/jobs").status == 200
    assert "ci" in run_cli("token", "list", "--data-dir", daemon.data).stdout
    assert run_cli("queue", ANEPROF_DATA_DIR=daemon.data).stdout.startswith("The queue is open.")


@pytest.mark.usefixtures("sqlite")
def test_looking_at_a_stopped_daemons_tokens_starts_no_job_and_no_new_folder(daemon, relu, tmp_path):
    with daemon.queue_held():
        job_id = daemon.submit(relu)
        daemon.stop()
    assert "No tokens" in run_cli("token", "list", "--data-dir", daemon.data).stdout
    assert job_id not in (daemon.data / "daemon.log").read_text()
    assert "not a daemon's" in run_cli("token", "list", "--data-dir", tmp_path / "typo", status=2).stderr


def test_a_submitter_cancels_only_its_own_jobs_and_cannot_sign_as_another(start_daemon, relu):
    daemon = start_daemon("--path-roots", relu.parent)
    ann, bob = daemon.user("ann"), daemon.user("bob")
    key = {"Idempotency-Key": "build 1"}
    with daemon.queue_held():
        anns, bobs = (user.submit(relu, headers=key, submitter="ann") for user in (ann, bob))
        assert [job["submitter"] for job in daemon.jobs()] == ["ann", "bob"]
        bob.post(f"/v1/jobs/{anns}/cancel").problem(403, "forbidden")
        assert daemon.job(anns)["state"] == "queued"
        assert ann.post(f"/v1/jobs/{anns}/cancel").json()["state"] == "canceled"
        assert daemon.user("root", "admin").post(f"/v1/jobs/{bobs}/cancel").json()["state"] == "canceled"


def test_with_tokens_and_no_roots_models_are_only_uploaded(daemon, relu):
    user = daemon.user("ci")
    assert "--path-roots" in user.post_job(relu).problem(403, "forbidden")
    assert user.upload(relu.read_bytes()).status == 201
    assert user.cli("inspect", EXAMPLE).returncode == 0


def test_no_way_of_writing_a_path_leads_out_of_the_roots(start_daemon, tmp_path):
    root, private = tmp_path / "models", tmp_path / "models-private"
    inside, secret = save_onnx(root / "a/inside.onnx"), save_onnx(private / "secret.onnx", "Tanh")
    links = {
        "file.onnx": secret,
        "folder": private,
        "holder/link.onnx": secret,
        "deep/link": private,
        "p.mlpackage/Manifest.json": secret,
    }
    for name, target in links.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).symlink_to(target)
    (tmp_path / "alias").symlink_to(root)
    daemon = start_daemon("--path-roots", tmp_path / "alias")
    user = daemon.user("ci")

    ways = ["../models-private/secret.onnx", "../absent.onnx", "file.onnx", "folder", "folder/secret.onnx"]
    ways += ["a/../folder/secret.onnx", "folder/../models-private", "holder", "deep", "p.mlpackage"]
    for path in [secret, *(f"{root}/{way}" for way in ways)]:
        request = {"model": {"path": str(path)}}
        for target, body in [
            ("/v1/models", request["model"]),
            ("/v1/jobs", request),
            ("/v1/jobs", {"kind": "compare", "model": {"path": str(inside)}, "base": request["model"]}),
        ]:
            assert "--path-roots" in user.post(target, body).problem(403, "forbidden"), path
        (entry,) = user.post("/v1/batches", {"jobs": [request]}, WAIT).json()["entries"]
        assert entry["action"] == "refused"
    assert digest_of(secret.read_bytes()) not in daemon.stored_files()
    assert user.profile(tmp_path / "alias/a/inside.onnx")["state"] == "succeeded"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "Bench.Example.com:8443"}, 200),
        ({"Origin": "https://bench.example.com"}, 200),
        ({"Host": "bench.example.com.evil.example"}, 403),
        ({"Host": "bench.example.com", "Origin": "https://example.com"}, 403),
    ],
    ids=str,
)
def test_a_proxys_name_can_be_allowed(start_daemon, headers, status):
    assert start_daemon("--allowed-hosts", "lab,bench.example.com").get("/healthz", headers).status == status


def test_the_data_folder_is_private_even_if_it_was_not(start_daemon, tmp_path, relu):
    (tmp_path / "daemon-0/data").mkdir(parents=True, mode=0o755)
    daemon = start_daemon()
    daemon.profile(relu)
    assert [path for path in [daemon.data, *daemon.data.rglob("*")] if path.stat().st_mode & 0o077] == []
    assert stat.S_IMODE(daemon.lock_file.stat().st_mode) & 0o044 == 0o044
