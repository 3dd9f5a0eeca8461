"""What the package raises."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._results.page import printable

if TYPE_CHECKING:
    from ._results.profile import Profile


class AneprofError(Exception):
    """The base of this package's errors. The message names the cause and the remedy."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


class AneprofWarning(UserWarning):
    """The daemon took a job, but will not do all that it asked for."""


class DaemonUnreachableError(AneprofError):
    """No daemon answers, something else does, or its certificate is not trusted."""


class TokenRefusedError(AneprofError):
    """The token is missing, unknown, revoked or too weak."""


class RequestError(AneprofError):
    """A model, an input or an option was refused. `code` is one of the HTTP API's."""

    def __init__(self, message: str, code: str = "invalid_request") -> None:
        super().__init__(message)
        self.code = code


class JobFailedError(AneprofError):
    """The job failed, or someone canceled it. `result` holds what it had measured."""

    def __init__(self, message: str, code: str, result: Profile) -> None:
        super().__init__(message)
        self.code = code
        self.result = result

    # A process pool pickles what its workers raise.
    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.code, self.result)
