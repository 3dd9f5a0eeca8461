"""Files by their digests. None is ever held in memory."""

from __future__ import annotations

import hashlib
import stat
from collections.abc import Iterator
from pathlib import Path

from .._errors import RequestError
from .link import Link

CHUNK_BYTES = 1 << 20


def unreadable(path: object, cause: str | None) -> RequestError:
    return RequestError(f'Cannot read "{path}": {cause}.', "invalid_path")


class Blob:
    """Iterates over a file's bytes. Its faults are no OSError, which would pass for the network's."""

    def __init__(self, file: Path) -> None:
        self._file = file
        try:
            status = file.stat()
        except OSError as fault:
            raise unreadable(file, fault.strerror) from None
        if not stat.S_ISREG(status.st_mode):
            raise unreadable(file, "it is not a regular file")
        self.size = status.st_size

    def __iter__(self) -> Iterator[bytes]:
        try:
            with self._file.open("rb") as stream:
                left = self.size
                while chunk := stream.read(min(left, CHUNK_BYTES)):
                    left -= len(chunk)
                    yield chunk
        except OSError as fault:
            raise unreadable(self._file, fault.strerror) from None
        if left:
            raise unreadable(self._file, "it shrank while it was read. Try again once it is written")

    def digest(self) -> str:
        state = hashlib.sha256()
        for chunk in self:
            state.update(chunk)
        return f"sha256:{state.hexdigest()}"


def upload_file(link: Link, file: Path) -> str:
    """Sends it unless the daemon has it, and returns its digest."""
    blob = Blob(file)
    digest = blob.digest()
    if not link.has(f"/v1/blobs/{digest}"):
        link.upload("PUT", f"/v1/blobs/{digest}", blob, blob.size)
    return digest
