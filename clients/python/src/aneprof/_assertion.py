"""Gates for a project's own tests."""

from __future__ import annotations

import math
import numbers
from typing import TYPE_CHECKING, TypeVar

from ._calls.options import FallbackOptions
from ._daemon.discovery import StrPath
from ._errors import RequestError
from ._functions import fallback
from ._results.check import Check
from ._results.comparison import Comparison
from ._results.fallback import Fallback, least_ane_percent, stops_loading
from ._results.fix import Fix
from ._results.gates import gate_sentence
from ._results.page import printable
from ._results.profile import Profile
from ._results.quantities import percent_text
from ._results.variants import Variants
from ._sources.models import ModelSource

if TYPE_CHECKING:
    from typing_extensions import Unpack

Gated = TypeVar("Gated", Check, Comparison, Fix, Profile, Variants)


def assert_passed(result: Gated) -> Gated:
    """Raises AssertionError if a gate failed or is unchecked, or if the result has no gate at all."""
    __tracebackhide__ = True
    if not isinstance(result, (Check, Comparison, Fix, Profile, Variants)):
        raise TypeError(
            f"assert_passed takes a Check, a Fix, a Comparison or a Profile, "
            f"and not a {type(result).__name__}. "
            "For a model or a Fallback, use assert_on_ane."
        )
    if result.gates and result.passed:
        return result
    if isinstance(result, Comparison):
        model, option = result.candidate, "gates="
    elif isinstance(result, Variants):
        model, option = result.original.model, "gates="
    else:
        model, option = result.model, "min_snr_db="
    finding = " ".join(gate_sentence(gate) for gate in result.gates if gate.status != "passed")
    # pytest's summary shows only the first line.
    summary = f"{model.name}: {finding or f'It has no gate, so nothing was checked. Give {option}.'}"
    raise AssertionError(f"{printable(summary)}\n\n{result}")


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
    The limits hold for each of the model's functions, unless one was chosen.
    """
    __tracebackhide__ = True
    for name, limit in (("min_ane_percent", min_ane_percent), ("max_cpu_ops", max_cpu_ops)):
        if not isinstance(limit, (numbers.Real, type(None))):
            raise TypeError(f"{name}= takes a number, and not a {type(limit).__name__}.")
    if min_ane_percent is None:
        min_ane_percent = 100 if max_cpu_ops is None else 0
    if not 0 <= min_ane_percent <= 100:
        raise RequestError(f"min_ane_percent= goes from 0 to 100, and not to {min_ane_percent}.")
    if max_cpu_ops is not None and not 0 <= max_cpu_ops < math.inf:
        raise RequestError(f"max_cpu_ops= takes a count of ops, and not {max_cpu_ops}.")

    if isinstance(model, Fallback):
        arguments = {"url": url, "token": token, "ca_file": ca_file, **options}
        if unused := [name for name, value in arguments.items() if value is not None]:
            raise TypeError(f"A Fallback is already made, so give {', '.join(unused)} to fallback() instead.")
        result = model
    else:
        result = fallback(model, url=url, token=token, ca_file=ca_file, **options)
    _assert_within(result, min_ane_percent, max_cpu_ops)

    for function in () if result.function_was_chosen else result.other_functions:
        if isinstance(model, Fallback):
            raise _failure(
                result,
                f"leaves {', '.join(result.other_functions)} unchecked. Give assert_on_ane the model to "
                "check every function, or give fallback() the function= that matters",
            )
        options["function"], options["shapes"] = function, None
        other = fallback(model, url=url, token=token, ca_file=ca_file, **options)
        _assert_within(other, min_ane_percent, max_cpu_ops)
    return result


def _assert_within(result: Fallback, min_ane_percent: float, max_cpu_ops: int | None) -> None:
    __tracebackhide__ = True
    for error in filter(stops_loading, result.findings):
        raise _failure(result, f"will not load ({error.code})")
    if result.raw["counts"]["total"] == 0:
        raise _failure(result, "has no op with a known device, so its placement is unchecked")
    findings = []
    if (share := least_ane_percent(result)) < min_ane_percent:
        part = "cost" if share < result.ane_percent else "ops"
        findings.append(f"{percent_text(share)} of its {part} on the ANE, and needs {min_ane_percent:g}%")
    if max_cpu_ops is not None and result.cpu_ops > max_cpu_ops:
        findings.append(f"{result.cpu_ops:,} of its ops on the CPU, and may have {max_cpu_ops:,}")
    if findings:
        raise _failure(result, f"has {'. It has '.join(findings)}")
    for doubt in (one for one in result.findings if one.kind == "ane" and result.source == "predicted"):
        raise _failure(result, f"may leave the ANE as a whole ({doubt.code}), so its placement is unchecked")


def _failure(result: Fallback, finding: str) -> AssertionError:
    origin = "test double" if result.test_double else result.source
    name = result.model.name + (f", function {result.function}" if result.other_functions else "")
    # pytest's summary shows only the first line.
    return AssertionError(printable(f"{name} ({origin}) {finding}.") + f"\n\n{result}")
