"""The result of a profile."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from .accuracy import Accuracy, accuracy_blocks, read_accuracy
from .check import Finding, finding_blocks, read_findings
from .gates import Gate, gate_blocks, read_gates
from .page import Block, Caveat, Hyperlink, Report, Table, Title
from .parts import (
    TEST_DOUBLE,
    Document,
    Model,
    Operation,
    engine_caveats,
    fields_from,
    read_model,
    read_operations,
    read_warnings,
)
from .quantities import ABSENT, bytes_text, milliseconds_text, percent_text


@dataclass(frozen=True)
class Measurement:
    """What one compute-unit setting gave. A figure that was not measured is None."""

    compute_units: str
    engine: str
    test_double: bool
    status: Literal["ok", "failed", "skipped"]
    error: str | None
    predict_ms: float | None
    first_predict_ms: float | None
    cold_compile_ms: float | None
    warm_compile_ms: float | None
    peak_memory_bytes: int | None
    ane_percent: float | None
    accuracy: Accuracy | None
    breakdown: Mapping[str, float | str]
    warnings: tuple[str, ...]
    operations: tuple[Operation, ...] = field(repr=False)
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class Profile(Report):
    """A job's measurements, by compute-unit setting. `url` is its dashboard page, and `raw` the job.

    Its gates are its budgets, and `accuracy` for `min_snr_db`. Without any, `passed` is None. `recorded` says
    whether the model is its benchmark's record for its branch and commit, and so can be a base.
    """

    job_id: str
    url: str
    model: Model
    measurements: Mapping[str, Measurement]
    passed: bool | None
    gates: tuple[Gate, ...]
    recorded: bool
    warnings: tuple[str, ...]
    raw: Document

    @property
    def upper_bound(self) -> Mapping[str, Measurement]:
        """The measurements at the upper bound of each range whose default is its lower bound, if any."""
        documents = (self.raw["result"] or {}).get("upper_bound", {}).get("measurements", ())
        return {one["compute_units"]: _read_measurement(one) for one in documents}

    @property
    def predicted_ane_percent(self) -> float | None:
        """The share of an ML Program's cost that the fallback rules put on the Neural Engine."""
        share: float | None = (self.raw["result"] or {}).get("predicted", {}).get("ane_percent")
        return share

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What `check` finds in the model."""
        return read_findings((self.raw["result"] or {}).get("check"))

    def _blocks(self) -> Iterator[Block]:
        result = self.raw["result"]
        yield from gate_blocks(self.gates)
        yield from finding_blocks(self.findings)
        yield Title(self.model.name + (f", on {result['machine']['name']}" if result else ""))
        if self.raw["error"]:
            yield Caveat(f"The job did not succeed. {self.raw['error']['detail']}")
        yield from (f"Warning: {warning}" for warning in self.warnings)
        measurements = list(self.measurements.values())
        if any(one.test_double for one in measurements):
            yield TEST_DOUBLE
        yield from engine_caveats(one.engine for one in measurements)
        if measurements:
            yield Table(
                "llrrrrrr",
                ["Compute units", "Status", "Predict", "First", "Cold load", "Warm load", "Memory", "On ANE"],
                [_measurement_row(one) for one in measurements],
            )
        for one in measurements:
            notes = ([one.error] if one.error else []) + list(one.warnings)
            yield from (f"{one.compute_units}: {note}" for note in notes)
        for one in measurements:
            yield from accuracy_blocks(one.compute_units, one.accuracy.raw) if one.accuracy else ()
            yield from _operation_blocks(one)
        for one in self.upper_bound.values():
            yield f"At the upper bound, {one.compute_units}: {one.error or milliseconds_text(one.predict_ms)}"
        if self.predicted_ane_percent is not None:
            yield f"Predicted share of the cost on the ANE: {percent_text(self.predicted_ane_percent)}."
        yield Hyperlink(self.url)


def failed_settings(job: Document) -> list[str]:
    """A job succeeds if any one setting does, so the others must be told of."""
    return [
        f"The setting {one['compute_units']} failed. {one['error']['detail']}"
        for one in job["result"]["measurements"]
        if one["status"] == "failed"
    ]


def read_profile(job: Document, url: str, model: Document) -> Profile:
    measurements = [_read_measurement(one) for one in job["result"]["measurements"]] if job["result"] else []
    gates = read_gates(job["result"] or {})
    if job["error"]:
        # What a job measured before it failed can fail a gate, but cannot pass one.
        gates = tuple(
            gate if gate.status == "failed" else Gate(gate.name, "unchecked", "The job did not succeed.")
            for gate in gates
        )
    elif failures := failed_settings(job):
        failed = tuple(gate for gate in gates if gate.status == "failed")
        gates = (*failed, Gate("measured", "unchecked", " ".join(failures)), *gates[len(failed) :])
    return Profile(
        job_id=job["id"],
        url=url,
        model=read_model(model),
        measurements={one.compute_units: one for one in measurements},
        passed=all(gate.status == "passed" for gate in gates) if gates else None,
        gates=gates,
        recorded=job.get("recorded", False),
        warnings=read_warnings(job),
        raw=job,
    )


def _read_measurement(document: Document) -> Measurement:
    error, predict, placement = document["error"], document["predict"], document["placement"]
    return Measurement(
        **fields_from(
            Measurement,
            document,
            error=error["detail"] if error else None,
            predict_ms=predict["median_ms"] if predict else None,
            ane_percent=placement["by_count"]["ane"]
            if placement and "ane_percent" not in document["unmeasured"]
            else None,
            accuracy=read_accuracy(document["accuracy"]) if document.get("accuracy") else None,
            breakdown=document.get("breakdown", {}),
            warnings=read_warnings(document),
            operations=read_operations(document),
        )
    )


def _measurement_row(one: Measurement) -> list[str]:
    times = (one.predict_ms, one.first_predict_ms, one.cold_compile_ms, one.warm_compile_ms)
    return [
        one.compute_units,
        one.status,
        *map(milliseconds_text, times),
        bytes_text(one.peak_memory_bytes),
        percent_text(one.ane_percent),
    ]


def _operation_blocks(measurement: Measurement) -> Iterator[Block]:
    rows = [
        [
            op.device or ABSENT,
            op.type,
            op.name,
            milliseconds_text(op.time_ms),
            percent_text(op.raw["cost_percent"]),
        ]
        for op in measurement.operations
    ]
    if rows:
        yield f"Ops with {measurement.compute_units}:"
        yield Table("lllrr", ["Device", "Type", "Op", "Time", "Cost"], rows)
