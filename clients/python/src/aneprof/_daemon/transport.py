"""One HTTP exchange. http.client knows no proxy and follows no redirect, so a token goes to one host."""

from __future__ import annotations

import base64
import http.client
import shutil
import ssl
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

from .._errors import DaemonUnreachableError, RequestError

CONNECT_TIMEOUT_S = 10
NETWORK_FAULTS = (OSError, http.client.HTTPException)
# As different versions of OpenSSL put it.
ANSWERS_IN_PLAIN_TEXT = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")


@dataclass(frozen=True)
class Address:
    url: str
    token: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    # The local daemon's certificate is for another name than loopback's, so its key is checked instead.
    public_key_pem: str | None = None


@dataclass(frozen=True)
class Reply:
    status: int
    location: str | None
    body: bytes


def exchange(
    address: Address,
    method: str,
    target: str,
    *,
    timeout_s: float,
    headers: Mapping[str, str] | None = None,
    body: bytes | Iterable[bytes] | None = None,
    into: Path | None = None,
) -> Reply:
    """Raises one of NETWORK_FAULTS where trying again might help. A success's body can go `into` a file."""
    credentials = {"Authorization": f"Bearer {address.token}"} if address.token else {}
    prefix = quote(urlsplit(address.url).path, safe="/%")
    with closing(_connection_to(address)) as connection:
        _connect(connection, address)
        connection.sock.settimeout(timeout_s)
        # A daemon that refuses an upload hangs up on it, and has said why.
        with suppress(ConnectionError, ssl.SSLEOFError):
            connection.request(method, prefix + target, body, {**credentials, **(headers or {})})
        with connection.getresponse() as response:
            if into and response.status == 200:
                with into.open("wb") as file:
                    shutil.copyfileobj(response, file)
            return Reply(response.status, response.headers["Location"], response.read())


def _connection_to(address: Address) -> http.client.HTTPConnection:
    url = urlsplit(address.url)
    if url.scheme == "http":
        return http.client.HTTPConnection(url.netloc, timeout=CONNECT_TIMEOUT_S)
    return http.client.HTTPSConnection(url.netloc, timeout=CONNECT_TIMEOUT_S, context=_tls_context(address))


def _tls_context(address: Address) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=address.ca_file)
    except OSError as fault:
        raise RequestError(
            f'Cannot read a PEM certificate from "{address.ca_file}": {fault.strerror}. '
            "Check ca_file= and ANEPROF_CA_FILE.",
            "invalid_path",
        ) from None
    if address.public_key_pem:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def _connect(connection: http.client.HTTPConnection, address: Address) -> None:
    try:
        connection.connect()
    except ssl.SSLCertVerificationError as fault:
        raise DaemonUnreachableError(
            f"The certificate of {address.url} is not trusted: {fault.verify_message.rstrip('.')}. "
            "Use the name that it is for, and give the one that signed it as ca_file= or ANEPROF_CA_FILE."
        ) from None
    except ssl.SSLError as fault:
        if fault.reason not in ANSWERS_IN_PLAIN_TEXT:
            raise
        raise DaemonUnreachableError(
            f"What answers at {address.url} does not speak HTTPS. Use http://, or give the daemon "
            "a --tls-certificate."
        ) from None
    if address.public_key_pem and isinstance(connection.sock, ssl.SSLSocket):
        lines = address.public_key_pem.splitlines()
        expected = base64.b64decode("".join(line for line in lines if not line.startswith("-")))
        if _public_key_in(connection.sock.getpeercert(binary_form=True) or b"") != expected:
            raise DaemonUnreachableError(
                f"What answers at {address.url} does not hold the local daemon's key. Start aneprofd again."
            )


def _public_key_in(certificate: bytes) -> bytes:
    """Its SubjectPublicKeyInfo, by RFC 5280, 4.1. The handshake has already parsed the same bytes."""
    version_tag, fields_before_the_key = 0xA0, 5
    signed_part = next(_der_children(certificate))
    fields = [one for one in _der_children(signed_part) if one[0] != version_tag]
    return fields[fields_before_the_key]


def _der_children(sequence: bytes) -> Iterator[bytes]:
    start, end = _der_contents(sequence, 0)
    while start < end:
        _, child_end = _der_contents(sequence, start)
        yield sequence[start:child_end]
        start = child_end


def _der_contents(data: bytes, tag_position: int) -> tuple[int, int]:
    """Where an element's contents start and end. A length from 0x80 up counts the real length's bytes."""
    length, start = data[tag_position + 1], tag_position + 2
    if length < 0x80:
        return start, start + length
    long_start = start + length - 0x80
    return long_start, long_start + int.from_bytes(data[start:long_start], "big")
