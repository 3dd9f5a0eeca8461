"""Finds the daemon, by the command line's rules."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Union
from urllib.parse import urlsplit

from .._errors import RequestError, TokenRefusedError
from .transport import CONNECT_TIMEOUT_S, NETWORK_FAULTS, Address, exchange

StrPath = Union[str, "os.PathLike[str]"]

USUAL_LISTEN_ADDRESS = "127.0.0.1:7468"
LAUNCH_DAEMON_FOLDER = Path("/Library/Application Support/aneprof")


def find_daemon(url: str | None, token: str | None, ca_file: StrPath | None) -> Callable[[], Address]:
    """Returns how to get its address, since each start gives a local daemon a new token."""
    for name, given in (("url", url), ("token", token)):
        if not isinstance(given, (str, type(None))):
            raise TypeError(f"{name}= takes text, and not a {type(given).__name__}.")
    url = url or os.environ.get("ANEPROF_URL")
    token = _checked_token(token or os.environ.get("ANEPROF_TOKEN", ""))
    if not url:
        folder = next(filter(_is_served, _data_folders()), None)
        if folder:
            return lambda: _address_in(folder, token)
        url = os.environ.get("ANEPROF_LISTEN") or USUAL_LISTEN_ADDRESS
    ca_file = ca_file or os.environ.get("ANEPROF_CA_FILE")
    address = Address(_checked_url(url), token, Path(ca_file).expanduser() if ca_file else None)
    return lambda: address


def _checked_token(text: str) -> str | None:
    # A pasted secret often ends with a line break.
    token = text.strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise TokenRefusedError(
            "token= or ANEPROF_TOKEN holds more than a token, which is one word that starts with anp_."
        )
    return token or None


def _checked_url(text: str) -> str:
    url = (text if "://" in text else f"http://{text}").strip().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        if (
            parts.scheme in ("http", "https")
            and host
            and parts.port != 0
            and not re.search(r"[\0- @?#]", url)
        ):
            return url
    # The text is left out, as it may hold a password.
    raise RequestError(
        "url= or ANEPROF_URL is no daemon's URL. Expected one such as https://lab-mac:7468, "
        "with no user name, query or fragment."
    )


def _data_folders() -> list[Path]:
    if chosen := os.environ.get("ANEPROF_DATA_DIR"):
        return [Path(chosen)]
    if sys.platform == "darwin":
        return [Path.home() / "Library/Application Support/aneprof", LAUNCH_DAEMON_FOLDER]
    return [Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "aneprof"]


def _address_in(folder: Path, token: str | None) -> Address:
    url = (folder / "url").read_text().strip()
    if not url:
        raise ConnectionError("it is still starting")
    return Address(
        url=url,
        token=token or (folder / "owner-token").read_text().strip(),
        public_key_pem=(folder / "public-key.pem").read_text() if url.startswith("https:") else None,
    )


def _is_served(folder: Path) -> bool:
    """A daemon that was killed leaves its URL behind."""
    try:
        address = replace(_address_in(folder, None), token=None)
        return exchange(address, "GET", "/healthz", timeout_s=CONNECT_TIMEOUT_S).status == 200
    except NETWORK_FAULTS:
        return False
