"""A gate for a project's own tests."""

from __future__ import annotations

import numbers
from typing import TYPE_CHECKING

from ._client import fallback
from ._discovery import StrPath
from ._errors import RequestError
from ._fallback import Fallback
from ._models import ModelSource
from ._options import FallbackOptions
from ._page import printable
from ._quantities import percent_text

if TYPE_CHECKING:
    from typing_extensions import Unpack


def assert_on_ane(
    model: ModelSource | Fallback,
    *,
    min_ane_percent: float | None = None,
    max_cpu_ops: int | None = None,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[FallbackOptions],
) -> Fallback:
    """Raises AssertionError, with the causes and their fixes, if too much is off the Neural Engine.

    With neither limit, every op must be on it. It takes what `fallback` takes, or what that returned.
    """
    __tracebackhide__ = True
    for name, limit in (("min_ane_percent", min_ane_percent), ("max_cpu_ops", max_cpu_ops)):
        if not isinstance(limit, (numbers.Real, type(None))):
            raise TypeError(f"{name}= takes a number, and not a {type(limit).__name__}.")
    if min_ane_percent is None:
        min_ane_percent = 100 if max_cpu_ops is None else 0
    if not 0 <= min_ane_percent <= 100:
        raise RequestError(f"min_ane_percent= goes from 0 to 100, and not to {min_ane_percent}.")
    if not isinstance(model, Fallback):
        result = fallback(model, url=url, token=token, ca_file=ca_file, **options)
    elif options:
        raise TypeError(f"A Fallback is already made, so give {', '.join(options)} to fallback() instead.")
    else:
        result = model

    findings = []
    if result.ane_percent < min_ane_percent:
        share = percent_text(result.ane_percent)
        findings.append(f"{share} of its ops on the ANE, and needs {min_ane_percent:g}%")
    if max_cpu_ops is not None and result.cpu_ops > max_cpu_ops:
        findings.append(f"{result.cpu_ops:,} of its ops on the CPU, and may have {max_cpu_ops:,}")
    if findings:
        # pytest's summary shows only the first line.
        origin = "test double" if result.test_double else result.source
        name = printable(result.model.name)
        raise AssertionError(f"{name} ({origin}) has {'. It has '.join(findings)}.\n\n{result}")
    return result
