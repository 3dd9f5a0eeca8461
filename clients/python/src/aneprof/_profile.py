"""The result of a profile."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ._gates import Gate, gate_blocks
from ._page import Block, Caveat, Hyperlink, Report, Table, Title
from ._parts import (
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
from ._quantities import ABSENT, bytes_text, milliseconds_text, percent_text


@dataclass(frozen=True)
class Accuracy:
    """The outputs against those in float32. `snr_db` is by output, and None where there is no ratio."""

    source: Literal["measured", "simulated"]
    snr_db: Mapping[str, float | None]
    passed: bool | None
    raw: Document = field(repr=False)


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

    Its one gate is `accuracy`, if `min_snr_db` was given. Without that, `passed` is None. `recorded` says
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

    def _blocks(self) -> Iterator[Block]:
        result = self.raw["result"]
        yield from gate_blocks(self.gates)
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
            yield from _accuracy_blocks(one)
            yield from _operation_blocks(one)
        yield Hyperlink(self.url)


def read_profile(job: Document, url: str, model: Document) -> Profile:
    measurements = [_read_measurement(one) for one in job["result"]["measurements"]] if job["result"] else []
    gates = (_accuracy_gate(job, measurements),) if "min_snr_db" in job["request"] else ()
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


def _accuracy_gate(job: Document, measurements: Sequence[Measurement]) -> Gate:
    """A profile's document has no gates, so this follows the rules of core/documents/job_gates.cpp."""
    least = f"{job['request']['min_snr_db']:g} dB"
    for one in measurements:
        if one.accuracy and one.accuracy.passed is False:
            return Gate("accuracy", "failed", f"With {one.compute_units}, not every output reaches {least}.")
    if job["error"]:
        return Gate("accuracy", "unchecked", "The job did not succeed.")
    for one in measurements:
        # A setting that nobody asked for, and that the machine lacks, leaves no gap.
        is_excused = one.status == "skipped" and "compute_units" not in job["request"]
        if not is_excused and not (one.accuracy and one.accuracy.passed):
            faults = (note["message"] for note in one.raw["warnings"] if note["code"] == "accuracy_failed")
            cause = one.error or next(faults, "Its outputs were not read.")
            return Gate("accuracy", "unchecked", f"It was not checked with {one.compute_units}. {cause}")
    return Gate("accuracy", "passed", f"Every output reaches {least}.")


def _read_measurement(document: Document) -> Measurement:
    error, predict, placement = document["error"], document["predict"], document["placement"]
    return Measurement(
        **fields_from(
            Measurement,
            document,
            error=error["detail"] if error else None,
            predict_ms=predict["median_ms"] if predict else None,
            ane_percent=placement["by_count"]["ane"] if placement else None,
            accuracy=_read_accuracy(document["accuracy"]) if document.get("accuracy") else None,
            breakdown=document.get("breakdown", {}),
            warnings=read_warnings(document),
            operations=read_operations(document),
        )
    )


def _read_accuracy(document: Document) -> Accuracy:
    snr_db = {output["name"]: output["snr_db"] for output in document["outputs"]}
    return Accuracy(**fields_from(Accuracy, document, snr_db=snr_db))


def _measurement_row(one: Measurement) -> list[str]:
    times = (one.predict_ms, one.first_predict_ms, one.cold_compile_ms, one.warm_compile_ms)
    return [
        one.compute_units,
        one.status,
        *map(milliseconds_text, times),
        bytes_text(one.peak_memory_bytes),
        percent_text(one.ane_percent),
    ]


def _accuracy_blocks(measurement: Measurement) -> Iterator[Block]:
    accuracy = measurement.accuracy
    if accuracy is None:
        return
    gate = {None: "", True: " It passed.", False: " It did not reach min_snr_db."}[accuracy.passed]
    yield f"Accuracy with {measurement.compute_units}, {accuracy.source}, against float32.{gate}"
    if overflow := accuracy.raw["first_overflow"]:
        yield f"The first op to overflow float16 is {overflow['name']} ({overflow['type']})."
    rows = [_accuracy_row(output) for output in accuracy.raw["outputs"]]
    yield Table("lrrrr", ["Output", "SNR", "Largest error", "NaN", "Infinite"], rows)


def _accuracy_row(output: Document) -> list[str]:
    snr_db, error = output["snr_db"], output["max_abs_error"]
    no_ratio = "exact" if output["exact"] else ABSENT
    return [
        output["name"],
        no_ratio if snr_db is None else f"{snr_db:.1f} dB",
        ABSENT if error is None else f"{error:.3g}",
        f"{output['nan_count']:,}",
        f"{output['infinity_count']:,}",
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
