"""Requests to one daemon: JSON in and out, retries while it restarts, and refusals as exceptions."""

from __future__ import annotations

import json
import logging
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from .._errors import AneprofError, DaemonUnreachableError, RequestError, TokenRefusedError
from .._results.parts import Document
from .transport import NETWORK_FAULTS, Address, Reply, exchange

# Enough for launchd to start the daemon again, and for most reboots.
USUAL_RETRY_S = 120
# For what the daemon answers at once, or within a `Prefer: wait`.
PROMPT_TIMEOUT_S = 60
# Unpacking and reading a large model can take minutes.
SLOW_TIMEOUT_S = 1800

logger = logging.getLogger("aneprof")


class Link:
    def __init__(self, read_address: Callable[[], Address]) -> None:
        self._read_address = read_address
        self._address = read_address()
        chosen_retry_s = _chosen_retry_s()
        # Asking first finds a wrong URL or token before gigabytes are hashed.
        self.retry_s = chosen_retry_s or 0.0
        if "engines" not in self.get("/v1/machine"):
            raise self._not_a_daemon(200)
        self.retry_s = USUAL_RETRY_S if chosen_retry_s is None else chosen_retry_s

    @property
    def url(self) -> str:
        return self._address.url

    def get(
        self,
        path: str,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout_s: float = PROMPT_TIMEOUT_S,
    ) -> Document:
        words = {name: _query_word(value) for name, value in (query or {}).items()}
        target = f"{path}?{urlencode(words)}" if words else path
        return self._document_of("GET", self._send("GET", target, headers, None, timeout_s))

    def post(self, path: str, document: Document, headers: Mapping[str, str] | None = None) -> Document:
        body = json.dumps(document).encode()
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self._document_of("POST", self._send("POST", path, headers, body, SLOW_TIMEOUT_S))

    def has(self, path: str) -> bool:
        return self._send("HEAD", path, None, None, PROMPT_TIMEOUT_S).status == 200

    def upload(self, method: str, target: str, chunks: Iterable[bytes], size: int) -> Document:
        """`chunks` is read anew for each try."""
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        return self._document_of(method, self._send(method, target, headers, chunks, SLOW_TIMEOUT_S))

    def download(self, path: str, file: Path) -> None:
        reply = self._send("GET", path, None, None, SLOW_TIMEOUT_S, file)
        if reply.status != 200:
            self._document_of("GET", reply)

    def _send(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str] | None,
        body: bytes | Iterable[bytes] | None,
        timeout_s: float,
        into: Path | None = None,
    ) -> Reply:
        deadline, pause_s = None, 0.05
        while True:
            is_last_try = self.retry_s == 0 if deadline is None else time.monotonic() >= deadline
            try:
                self._address = self._read_address()
                reply = exchange(
                    self._address, method, target, timeout_s=timeout_s, headers=headers, body=body, into=into
                )
                # A local daemon that is starting takes connections before it has written its new token.
                if reply.status == 401 and self._read_address() != self._address:
                    continue
                if is_last_try or not _is_worth_retrying(reply):
                    return reply
            except NETWORK_FAULTS as fault:
                if is_last_try:
                    cause = getattr(fault, "strerror", None) or str(fault).strip()
                    raise DaemonUnreachableError(
                        f"No daemon answers at {self.url}: {cause}. "
                        "Start aneprofd, or check url= and ANEPROF_URL."
                    ) from None
            if deadline is None:
                logger.warning("The aneprof daemon is away. Trying again for up to %g s.", self.retry_s)
                deadline = time.monotonic() + self.retry_s
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, 2)

    def _document_of(self, method: str, reply: Reply) -> Document:
        document = _json_object_in(reply)
        if reply.status < 300 and document:
            return document
        if 300 <= reply.status < 400:
            raise DaemonUnreachableError(
                f"{self.url} redirects to {reply.location}, and no redirect is followed. "
                "Give the daemon's own address as url= or ANEPROF_URL."
            )
        if "code" in document and "detail" in document:
            raise self._refusal(method, reply.status, document)
        raise self._not_a_daemon(reply.status)

    def _refusal(self, method: str, status: int, problem: Document) -> AneprofError:
        # Any token may read, so a GET is forbidden only for its Host.
        if status == 401 or (status == 403 and method != "GET"):
            return TokenRefusedError(
                f"{self.url} refused access. {problem['detail']} Python takes a token from token= or "
                "ANEPROF_TOKEN."
            )
        return RequestError(problem["detail"], problem["code"])

    def _not_a_daemon(self, status: int) -> AneprofError:
        return DaemonUnreachableError(
            f"What answers at {self.url} (with status {status}) is not an aneprofd. "
            "Check url= and ANEPROF_URL."
        )


def _chosen_retry_s() -> float | None:
    text = os.environ.get("ANEPROF_RETRY_S")
    if text and not re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        raise RequestError(f'ANEPROF_RETRY_S takes a number of seconds, and not "{text}".')
    return float(text) if text else None


def _query_word(value: object) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _json_object_in(reply: Reply) -> Document:
    try:
        document = json.loads(reply.body)
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}


def _is_worth_retrying(reply: Reply) -> bool:
    """A daemon that is stopping, crowded or without its database, or a proxy that cannot reach it."""
    return 502 <= reply.status <= 504 and _json_object_in(reply).get("code") != "draining"
