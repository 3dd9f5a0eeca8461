"""The keyword arguments of the calls, and the request fields that they become."""

from __future__ import annotations

import difflib
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timezone
from enum import Enum
from typing import Any, Literal, TypedDict, Union

from .._errors import RequestError
from .._tables import CheckFields, CompareFields, FallbackFields, FixFields, Metric, ProfileFields
from .inputs import Input
from .reference import Reference
from .samples import Dataset

# The Enum is coremltools.ComputeUnit.
ComputeUnits = Union[
    Literal["all", "cpu_only", "cpu_and_gpu", "cpu_and_neural_engine", "neural_engine"], Enum
]
Time = Union[datetime, date, str]

HOLDING_ARRAYS = ("inputs", "base_inputs", "reference", "dataset")
CONTEXT_FIELDS = ("project", "benchmark", "branch", "commit", "commit_time", "repository", "source", "tags")


class MachineChoice(TypedDict, total=False):
    chip: str
    os_version: str
    labels: Sequence[str]
    machine: str


class _JobOptions(TypedDict, total=False):
    """Those that are lists or objects, or belong to the model or the context. The others are generated."""

    name: str | None
    compute_units: ComputeUnits | Sequence[ComputeUnits] | None
    shapes: Mapping[str, Sequence[int]] | None
    inputs: Mapping[str, Input] | None
    engine_options: Mapping[str, str | int | bool | Sequence[str]] | None
    on: MachineChoice | None
    project: str | None
    benchmark: str | None
    branch: str | None
    commit: str | None
    commit_time: Time | None
    repository: str | None
    source: str | None
    tags: Sequence[str] | None


class _GateOptions(TypedDict, total=False):
    reference: Reference | None
    dataset: Dataset | None
    accept: str | Sequence[str] | None


class ProfileOptions(_JobOptions, _GateOptions, ProfileFields, total=False):
    pass


class FallbackOptions(_JobOptions, FallbackFields, total=False):
    pass


class CheckOptions(CheckFields, total=False):
    name: str | None
    shapes: Mapping[str, Sequence[int]] | None
    inputs: Mapping[str, Input] | None


class FixOptions(FixFields, total=False):
    name: str | None
    shapes: Mapping[str, Sequence[int]] | Sequence[Mapping[str, Sequence[int]]] | None
    inputs: Mapping[str, Input] | None
    dataset: Dataset | None
    only: str | Sequence[str] | None
    skip: str | Sequence[str] | None
    allow: str | Sequence[str] | None
    compute_units: ComputeUnits | None
    on: MachineChoice | None


class CompareOptions(_JobOptions, _GateOptions, CompareFields, total=False):
    base_name: str | None
    base_engine: str | None
    base_compute_units: ComputeUnits | Sequence[ComputeUnits] | None
    base_shapes: Mapping[str, Sequence[int]] | None
    base_inputs: Mapping[str, Input] | None
    gates: Sequence[Metric | Literal["outputs", "placement", "interface"]] | None
    floors: Mapping[Metric, Mapping[Literal["percent", "absolute"], float]] | None


class HistoryOptions(TypedDict, total=False):
    name: str | None
    metric: Metric | None
    project: str | None
    benchmark: str | None
    branch: str | None
    compute_units: ComputeUnits | None
    engine: str | None
    machine: str | None
    os_build: str | None
    since: Time | None
    until: Time | None
    max_points: int | None


class ChangesOptions(TypedDict, total=False):
    metric: Metric | None
    project: str | None
    benchmark: str | None
    branch: str | None
    since: Time | None
    limit: int | None


def given(options: Mapping[str, Any], known: type[Any]) -> dict[str, Any]:
    """Those that are not None, as JSON values. Arrays stay as they are, and the daemon checks the rest."""
    for name in options:
        if name not in known.__annotations__:
            nearest = difflib.get_close_matches(name, known.__annotations__, n=1)
            advice = (
                f"Did you mean {nearest[0]}=?" if nearest else f"It takes {', '.join(known.__annotations__)}."
            )
            raise TypeError(f"This call has no option {name!r}. {advice}")
    return {
        name: value if name in HOLDING_ARRAYS else json_value(name, value)
        for name, value in options.items()
        if value is not None
    }


def json_value(option: str, value: object) -> Any:
    if isinstance(value, Enum):
        return "cpu_and_neural_engine" if value.name == "CPU_AND_NE" else value.name.lower()
    if value is None or isinstance(value, (str, bool)):
        return value
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        # A NumPy scalar, whose bool is no Python bool.
        return json_value(option, value.item())
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        if not math.isfinite(value):
            raise RequestError(f"{option}= takes finite numbers, and not {value}.")
        return float(value)
    if isinstance(value, datetime):
        return value.astimezone(timezone.utc).isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {key: json_value(option, item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [json_value(option, item) for item in value]
    raise TypeError(f"{option}= does not take a {type(value).__name__}.")


def listed(value: object) -> object:
    """One word stands for a list of it."""
    return [value] if isinstance(value, str) else value
