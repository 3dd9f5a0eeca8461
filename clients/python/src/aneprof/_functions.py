"""The calls, as functions that each make their own client."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from ._calls.options import (
    ChangesOptions,
    CheckOptions,
    CompareOptions,
    FallbackOptions,
    FixOptions,
    HistoryOptions,
    ProfileOptions,
)
from ._client import Client
from ._daemon.discovery import StrPath
from ._results.changes import Changes
from ._results.check import Check
from ._results.comparison import Comparison
from ._results.diff import Diff
from ._results.fallback import Fallback
from ._results.fix import Fix
from ._results.history import History
from ._results.profile import Profile
from ._results.variants import Variants
from ._sources.models import ModelSource

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CheckOptions],
) -> Check:
    """Says whether the model will load, stay on the ANE and give right numbers. See `Client.check`."""
    return Client(url, token=token, ca_file=ca_file).check(model, **options)


def fix(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[FixOptions],
) -> Fix:
    """Rewrites a converted model, and proves each rewrite. See `Client.fix`."""
    return Client(url, token=token, ca_file=ca_file).fix(model, **options)


def profile(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[ProfileOptions],
) -> Profile:
    """Measures a model: a path or a coremltools MLModel. See `Client.profile`."""
    return Client(url, token=token, ca_file=ca_file).profile(model, **options)


def fallback(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[FallbackOptions],
) -> Fallback:
    """Says which ops are off the Neural Engine, and why. See `Client.fallback`."""
    return Client(url, token=token, ca_file=ca_file).fallback(model, **options)


@overload
def compare(
    base: ModelSource,
    candidate: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison: ...


@overload
def compare(
    base: ModelSource,
    candidate: ModelSource,
    second: ModelSource,
    /,
    *others: ModelSource,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Variants: ...


def compare(
    base: ModelSource,
    candidate: ModelSource,
    *others: ModelSource,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison | Variants:
    """Says whether the candidate may replace the base, or ranks several. See `Client.compare`."""
    result: Comparison | Variants = Client(url, token=token, ca_file=ca_file).compare(
        base, candidate, *others, **options
    )
    return result


def diff(
    base: ModelSource,
    candidate: ModelSource,
    *,
    chip: str | None = None,
    function: str | None = None,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
) -> Diff:
    """Says how two models differ. See `Client.diff`."""
    return Client(url, token=token, ca_file=ca_file).diff(base, candidate, chip=chip, function=function)


def history(
    model: ModelSource | None = None,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[HistoryOptions],
) -> History:
    """One metric over time. See `Client.history`."""
    return Client(url, token=token, ca_file=ca_file).history(model, **options)


def changes(
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[ChangesOptions],
) -> Changes:
    """The latest change points. See `Client.changes`."""
    return Client(url, token=token, ca_file=ca_file).changes(**options)
