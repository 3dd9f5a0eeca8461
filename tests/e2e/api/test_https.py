import os
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from harness import EXAMPLE, QUICK_FLAGS, digest_of, refusal, run_cli


@dataclass
class Issued:
    authority: Path
    certificate: Path
    key: Path


def issue(folder, name):
    folder.mkdir()
    files = Issued(folder / "ca.pem", folder / "certificate.pem", folder / "key.pem")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(files.authority)
    leaf = authority.issue_cert(name)
    leaf.cert_chain_pems[0].write_to_path(files.certificate)
    leaf.private_key_pem.write_to_path(files.key)
    return files


@pytest.fixture
def serve(start_daemon):
    def start(files, *flags):
        context = ssl.create_default_context(cafile=files.authority)
        context.check_hostname = False
        return start_daemon(
            "--tls-certificate", files.certificate, "--tls-key", files.key, *flags, tls=context
        )

    return start


@pytest.fixture
def files(tmp_path):
    return issue(tmp_path / "ours", "127.0.0.1")


def test_the_cli_profiles_over_https_with_a_token(serve, files):
    user = serve(files).user("ci")
    done = user.cli("profile", EXAMPLE, *QUICK_FLAGS, "--ca-file", files.authority)
    assert "keyword-spotter" in done.stdout
    variables = {"ANEPROF_TOKEN": user.token, "ANEPROF_CA_FILE": str(files.authority)}
    assert "succeeded" in user.cli("jobs", env=os.environ | variables).stdout
    content = os.urandom(3_000_000)
    assert user.get(f"/v1/blobs/{user.put_blob(content)}").body == content


def test_the_cli_refuses_an_unknown_authority_and_another_hosts_certificate(serve, files, tmp_path):
    other = issue(tmp_path / "other", "lab.example")
    daemon, misnamed = serve(files), serve(other)
    for client, flags, cause in [
        (daemon, [], "--ca-file"),
        (daemon, ["--ca-file", other.authority], "certificate"),
        (misnamed, ["--ca-file", other.authority], "127.0.0.1"),
    ]:
        assert cause in client.cli("jobs", *flags, status=4).stderr
        assert "/v1/jobs" not in client.log.read_text()


def test_the_daemons_own_account_needs_no_authority_and_no_matching_name(serve, tmp_path):
    daemon = serve(issue(tmp_path / "lab", "lab.example"))
    daemon.user("ci")
    assert "ci" in run_cli("token", "list", ANEPROF_DATA_DIR=daemon.data).stdout


def test_plain_http_is_told_to_use_https(serve, files):
    daemon = serve(files)
    with daemon.raw_socket() as plain:
        plain.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert "https://" in daemon.reply_on(plain).problem(400, "bad_request")


def test_a_refusal_reaches_a_client_that_is_still_sending(serve, files):
    reply = serve(files, "--max-model-bytes", 1000).request(
        "PUT", f"/v1/blobs/{digest_of(b'')}", bytes(30_000_000)
    )
    assert "--max-model-bytes" in reply.problem(413, "too_large")


def test_a_handshake_that_stalls_is_dropped(serve, files):
    daemon = serve(files, "--client-timeout-s", 1)
    with daemon.raw_socket() as stalled:
        stalled.sendall(b"\x16\x03\x01")
        assert stalled.recv(1, socket.MSG_WAITALL) == b""


def test_a_missing_or_mismatched_file_is_named(files, tmp_path):
    other = issue(tmp_path / "other", "127.0.0.1")
    assert "--tls-key" in refusal(tmp_path, tls_certificate=files.certificate, tls_key=other.key)
    assert "--tls-certificate" in refusal(tmp_path, tls_certificate=tmp_path / "absent", tls_key=files.key)
