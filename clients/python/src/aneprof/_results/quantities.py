"""Figures as text, written as the command line writes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

ABSENT = "-"


def _three_digits(value: float) -> str:
    decimals = 0
    while 0 < value * 10**decimals < 99.95 and decimals < 5:
        decimals += 1
    return f"{value:.{decimals}f}"


def milliseconds_text(value: float | None) -> str:
    return ABSENT if value is None else f"{_three_digits(value)} ms"


def bytes_text(value: float | None) -> str:
    if value is None:
        return ABSENT
    if value < 1000:
        return f"{value:.0f} B"
    for unit in ("kB", "MB", "GB"):
        value /= 1000
        if value < 999.5:
            return f"{_three_digits(value)} {unit}"
    return f"{_three_digits(value / 1000)} TB"


def percent_text(value: float | None) -> str:
    if value is None:
        return ABSENT
    # Rounding must not hide the one op that is elsewhere.
    if 0 < value < 0.1:
        return "<0.1%"
    return ">99.9%" if 99.9 < value < 100 else f"{value:.1f}%"


def rise_text(ratio: float | None) -> str:
    return ABSENT if ratio is None else f"{(ratio - 1) * 100:+.1f}%"


def metric_text(metric: str, value: float) -> str:
    if metric.endswith("_bytes"):
        return bytes_text(value)
    return percent_text(value) if metric.endswith("_percent") else milliseconds_text(value)


def setting_text(document: Mapping[str, Any]) -> str:
    """The compute units, and at the upper bound also the first input's shape."""
    shapes = [f" at {name} {shape}" for name, shape in document.get("shapes", {}).items()]
    return "".join([document["compute_units"], *shapes[:1]])


def some_of(items: Sequence[str], most: int) -> str:
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest
