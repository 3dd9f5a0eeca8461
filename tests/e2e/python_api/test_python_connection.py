"""How the Python client finds a daemon, waits for it and gives up."""

import os
import pickle
import shutil
import signal
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import aneprof
import pytest
import trustme
from harness import EXAMPLE, QUICK, TIMEOUT_S
from python_client import assert_shows, raised, user_environment

pytestmark = pytest.mark.usefixtures("home")


def test_arguments_come_before_the_environment(daemon, monkeypatch, dead_address):
    token = daemon.user("ci").token
    monkeypatch.setenv("ANEPROF_URL", f"{daemon.url}/")
    monkeypatch.setenv("ANEPROF_TOKEN", f"{token}\n")
    assert aneprof.profile(EXAMPLE, **QUICK).raw["submitter"] == "ci"
    monkeypatch.setenv("ANEPROF_URL", dead_address)
    other = daemon.user("other").token
    assert aneprof.profile(EXAMPLE, url=daemon.url, token=other, **QUICK).raw["submitter"] == "other"


def test_the_local_daemon_is_found_by_its_folder_and_else_at_the_usual_address(
    daemon, module_daemon, monkeypatch, home
):
    daemon.user("ci")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(daemon.data))
    client = aneprof.Client()
    assert client.profile(EXAMPLE, **QUICK).url.startswith(daemon.url)
    monkeypatch.delenv("ANEPROF_DATA_DIR")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    usual = home / ("Library/Application Support" if sys.platform == "darwin" else ".local/share")
    usual.mkdir(parents=True)
    (usual / "aneprof").symlink_to(daemon.data)
    daemon.restart()
    assert (client.url, len(client.history().series)) == (daemon.url, 1)

    daemon.kill()
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(daemon.data))
    monkeypatch.setenv("ANEPROF_LISTEN", f"127.0.0.1:{module_daemon.port}")
    assert client.profile(EXAMPLE, **QUICK).url.startswith(module_daemon.url)
    monkeypatch.delenv("ANEPROF_LISTEN")
    assert client.url == "http://127.0.0.1:7468"


def serve_https(start_daemon, folder, name):
    """Returns the daemon, and the file of the authority that signed its certificate."""
    authority = trustme.CA()
    ca_file, certificate = folder / f"{name}-ca.pem", folder / f"{name}.pem"
    authority.cert_pem.write_to_path(ca_file)
    authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(certificate)
    context = ssl.create_default_context(cafile=ca_file)
    context.check_hostname = False
    return start_daemon("--tls-certificate", certificate, "--tls-key", certificate, tls=context), ca_file


def test_https_needs_a_trusted_certificate_or_the_local_daemons_key(start_daemon, home, monkeypatch):
    daemon, ca_file = serve_https(start_daemon, home, "127.0.0.1")
    misnamed, other_ca_file = serve_https(start_daemon, home, "lab.example")
    assert aneprof.profile(EXAMPLE, url=daemon.url, ca_file=ca_file, **QUICK).url.startswith("https://")
    for url, trusted in [(daemon.url, None), (daemon.url, other_ca_file), (misnamed.url, other_ca_file)]:
        error = raised(aneprof.DaemonUnreachableError, aneprof.history, url=url, ca_file=trusted)
        assert ("is not trusted" in str(error), "ANEPROF_CA_FILE" in str(error)) == (True, True)
    assert "absent" in str(raised(aneprof.RequestError, aneprof.history, url=daemon.url, ca_file="absent"))
    monkeypatch.setenv("ANEPROF_CA_FILE", str(ca_file))
    assert len(aneprof.history(url=daemon.url).series) == 1

    monkeypatch.setenv("ANEPROF_DATA_DIR", str(misnamed.data))
    assert aneprof.history().series == ()
    shutil.copy(daemon.data / "public-key.pem", misnamed.data)
    assert "key" in str(raised(aneprof.DaemonUnreachableError, aneprof.history))


def test_https_to_a_daemon_without_it_is_explained(module_daemon):
    url = f"https://127.0.0.1:{module_daemon.port}"
    assert "does not speak HTTPS" in str(raised(aneprof.DaemonUnreachableError, aneprof.history, url=url))


def test_no_proxy_is_used_and_no_redirect_is_followed(relay, web, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, web.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert (aneprof.history(url=relay.behind.url).series, web.requests) == ((), [])
    web.redirects["/v1/machine"] = f"{relay.url}/v1/machine"
    error = raised(aneprof.DaemonUnreachableError, aneprof.history, url=web.url, token="anp_secret")
    assert (f"redirects to {relay.url}" in str(error), relay.calls) == (True, [])


def test_an_unreachable_daemon_is_named_with_the_remedy(dead_address, web):
    message = str(raised(aneprof.DaemonUnreachableError, aneprof.profile, EXAMPLE))
    assert message == (
        f"No daemon answers at http://{dead_address}: Connection refused. "
        "Start aneprofd, or check url= and ANEPROF_URL."
    )
    for page in (b"<html>", b'{"ok": true}'):
        web.files["/v1/machine"] = page
        assert "is not an aneprofd" in str(
            raised(aneprof.DaemonUnreachableError, aneprof.history, url=web.url)
        )
    for url in (
        f"ftp://{dead_address}",
        "http://",
        "http://127.0.0.1:port",
        f"http://me:secret@{dead_address}",
    ):
        message = str(raised(aneprof.RequestError, aneprof.history, url=url))
        assert ("ANEPROF_URL" in message, "secret" in message) == (True, False)


def test_a_refused_token_is_explained_and_never_shown(daemon, relu):
    for token in (None, "anp_unknown", "anp_a\nanp_b", daemon.user("viewer", "read").token):
        message = str(raised(aneprof.TokenRefusedError, aneprof.profile, relu, url=daemon.url, token=token))
        assert ("ANEPROF_TOKEN" in message, str(token) in message) == (True, False)
    assert "submit" in message


def test_the_daemons_own_advice_on_a_token_is_passed_on(daemon):
    daemon.user("ci")
    advice = daemon.holding(None).get("/v1/machine").problem(401, "unauthorized")
    assert advice in str(raised(aneprof.TokenRefusedError, aneprof.history, url=daemon.url))


def test_a_failed_job_carries_what_it_had_measured(faulty_daemon, worker, relu):
    worker.before("warm", "kill -SEGV $$")
    error = raised(aneprof.JobFailedError, aneprof.profile, relu, url=faulty_daemon.url, **QUICK)
    assert (error.code, "SIGSEGV" in str(error), error.result.url in str(error)) == (
        "worker_crashed",
        True,
        True,
    )
    measurement = error.result.measurements["cpu_only"]
    assert (measurement.status, measurement.predict_ms, measurement.cold_compile_ms > 0) == (
        "failed",
        None,
        True,
    )
    assert_shows(error.result, "did not succeed", "SIGSEGV")
    copy = pickle.loads(pickle.dumps(error))
    assert (str(copy), copy.result) == (str(error), error.result)


def test_a_call_waits_in_one_request_and_learns_that_its_job_was_canceled(relay, relu):
    with ThreadPoolExecutor() as pool, relay.behind.queue_held():
        call = pool.submit(raised, aneprof.JobFailedError, relay.client.compare, relu, relu)
        waiting = relay.await_call("GET", "/v1/jobs/")
        relay.behind.post(f"{waiting.path}/cancel")
        error = call.result()
    assert (waiting.headers["Prefer"], relay.sent("GET", "/v1/jobs/")) == ("wait=30", [waiting])
    assert (error.code, error.result.measurements) == ("canceled", {})
    assert_shows(error.result, "did not succeed")


def test_a_submission_whose_answer_is_lost_makes_one_job(relay, relu, monkeypatch):
    monkeypatch.delenv("ANEPROF_RETRY_S")
    relay.edit = lambda call, document: None if relay.sent("POST", "/v1/jobs") == [call] else document
    results = [relay.client.profile(relu, **QUICK) for _ in range(2)]
    lost, repeated, other = (call.headers["Idempotency-Key"] for call in relay.sent("POST", "/v1/jobs"))
    assert lost == repeated != other
    assert [job["id"] for job in relay.behind.jobs()] == [result.job_id for result in results]


def test_a_wait_outlasts_a_restart_of_the_local_daemon(faulty_daemon, worker, relu, monkeypatch):
    faulty_daemon.user("ci")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(faulty_daemon.data))
    monkeypatch.setenv("ANEPROF_RETRY_S", str(TIMEOUT_S))
    os.mkfifo(worker.folder / "started")
    worker.before("cold", 'echo >"$folder/started"; exec sleep 1000')
    with ThreadPoolExecutor() as pool:
        call = pool.submit(aneprof.profile, relu, **QUICK)
        (worker.folder / "started").read_text()
        worker.behave()
        faulty_daemon.restart()
        result = call.result()
    assert (result.raw["attempt"], result.url.startswith(faulty_daemon.url)) == (2, True)


def test_an_owner_token_that_changed_under_a_request_is_read_again(relay, home, monkeypatch):
    relay.behind.user("ci")
    (home / "url").write_text(relay.url)
    (home / "owner-token").write_text("anp_before_the_crash")
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(home))

    def write_the_new_token(call, document):
        if document.get("code") == "unauthorized":
            (home / "owner-token").write_text(relay.behind.token)
        return document

    relay.edit = write_the_new_token
    assert (aneprof.history().series, len(relay.sent("GET", "/v1/machine"))) == ((), 2)


@pytest.mark.parametrize("moment", ["waiting", "submitting"])
def test_ctrl_c_cancels_the_job(relay, relu, moment):
    # A shell that runs the tests in the background has them ignore SIGINT.
    script = "import aneprof, signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", f"{script}; aneprof.profile({str(relu)!r})"]

    def interrupt_the_submission(call, document):
        if moment == "waiting" or relay.sent("POST", "/v1/jobs") != [call]:
            return document
        user.send_signal(signal.SIGINT)
        user.wait(TIMEOUT_S)
        return None

    relay.edit = interrupt_the_submission
    with relay.behind.queue_held():
        user = subprocess.Popen(command, env=user_environment(relay.url), stderr=subprocess.PIPE, text=True)
        if moment == "waiting":
            relay.await_call("GET", "/v1/jobs/")
            user.send_signal(signal.SIGINT)
        _, errors = user.communicate(timeout=TIMEOUT_S)
    assert errors.endswith("KeyboardInterrupt\n")
    assert [job["state"] for job in relay.behind.jobs()] == ["canceled"]
