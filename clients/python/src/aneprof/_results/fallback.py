"""Which ops are off the Neural Engine, and why."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from .._tables import RUNTIME_TITLES
from .check import Finding, finding_blocks, read_findings, read_recipes
from .page import Block, Caveat, Hyperlink, Report, Table, Title
from .parts import TEST_DOUBLE, Document, Model, Operation, fields_from, read_operations
from .quantities import ABSENT, percent_text, some_of


@dataclass(frozen=True)
class Reason:
    """The ops that are off the Neural Engine for one reason. `dragged` and `choice` are consequences."""

    code: str
    kind: Literal["root", "unknown", "dragged", "choice"]
    message: str
    fix: str
    ops: tuple[str, ...]
    op_types: Mapping[str, int]
    cost_percent: float | None
    ane_percent_if_fixed: float | None
    modules: tuple[str, ...]
    recipes: Mapping[str, str] = field(repr=False)
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class Fallback(Report):
    """A model's placement. `raw` is the fallback document. One that took no job has no `url`.

    It covers one `function`, and none of the model's `other_functions`. `ane_percent` is the share of the
    ops, and `ane_cost_percent` that of their cost. A model that will not load has no op on any device.
    """

    job_id: str | None
    url: str | None
    model: Model
    source: Literal["measured", "predicted"]
    test_double: bool
    chip: str | None
    function: str | None
    other_functions: tuple[str, ...]
    function_was_chosen: bool
    ane_percent: float
    ane_cost_percent: float | None
    cpu_ops: int
    findings: tuple[Finding, ...]
    reasons: tuple[Reason, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    operations: tuple[Operation, ...]
    raw: Document

    def _blocks(self) -> Iterator[Block]:
        counts = self.raw["counts"]
        yield Title(self.model.name + (f", function {self.function}" if self.function else ""))
        yield self._origin()
        if self.other_functions:
            yield Caveat(
                f"This covers only the function {self.function}. The model also has "
                f"{', '.join(self.other_functions)}, which function= chooses."
            )
        yield from (f"Warning: {warning}" for warning in self.warnings)
        yield from finding_blocks(self.findings)
        if self.source == "predicted" and any(map(stops_loading, self.findings)):
            yield "The model will not load, so none of it runs on the ANE."
            return
        of_cost = (
            ""
            if self.ane_cost_percent is None
            else f"{percent_text(self.ane_cost_percent)} of the cost, and "
        )
        on_gpu = f" and {counts['gpu']:,} on the GPU" if counts["gpu"] else ""
        yield (
            f"{percent_text(least_ane_percent(self))} on the ANE: {of_cost}{counts['ane']:,} of "
            f"{counts['total']:,} ops, with {self.cpu_ops:,} on the CPU{on_gpu}."
        )
        if self.reasons:
            yield Table(
                "lrrrll",
                ["Cause", "Ops", "Cost", "ANE if fixed (predicted)", "Confidence", "Op types"],
                [_reason_row(one) for one in sorted(self.reasons, key=_is_cause, reverse=True)],
            )
        # Where nothing is rejected, what is left to explain is Core ML's choice.
        for reason in list(filter(_is_cause, self.reasons)) or self.reasons:
            yield f"{reason.code}: {reason.message}"
            yield f"  Ops: {some_of(reason.ops, 5)}"
            if reason.modules:
                yield f"  In: {some_of(reason.modules, 5)}"
            yield f"  Fix: {reason.fix}"
        if further := self.raw["further_causes"]:
            yield f"Behind these causes lie: {', '.join(_counted(further))}."
        yield from (f"Note: {note}" for note in self.notes)
        if self.operations:
            rows = [[op.device or ABSENT, op.type, op.name, op.reason or ""] for op in self.operations]
            yield Table("llll", ["Device", "Type", "Op", "Cause"], rows)
        if self.url:
            yield Hyperlink(self.url)

    def _origin(self) -> Block:
        chip = f"an {self.chip.upper()}" if self.chip else "the daemon's Mac"
        if self.source == "predicted":
            return Caveat(f"Predicted for {chip} from the graph, and not measured.")
        if self.test_double:
            return TEST_DOUBLE
        runtime = RUNTIME_TITLES.get(self.raw.get("engine", ""), "Core ML")
        return f"Measured: as {runtime} placed it on {chip}, with {self.raw['compute_units']}."


def read_fallback(document: Document, **others: object) -> Fallback:
    """`others` are the fields that the document lacks."""
    own = {
        "other_functions": tuple(document.get("other_functions", ())),
        "ane_percent": document["placement"]["by_count"]["ane"],
        "ane_cost_percent": (document["placement"]["by_cost"] or {}).get("ane"),
        "findings": read_findings(document),
        "cpu_ops": document["counts"]["cpu"],
        "reasons": tuple(map(_read_reason, document["reasons"])),
        "notes": tuple(document["notes"]),
        "operations": read_operations(document),
    }
    return Fallback(**fields_from(Fallback, document, **(own | others)))


def least_ane_percent(fallback: Fallback) -> float:
    """Either share alone can hide a slow model."""
    return min(fallback.ane_percent, 100 if fallback.ane_cost_percent is None else fallback.ane_cost_percent)


def stops_loading(finding: Finding) -> bool:
    return (finding.kind, finding.severity) == ("load", "error")


def _read_reason(document: Document) -> Reason:
    lists = {"ops": tuple(document["ops"]), "modules": tuple(document.get("modules", ()))}
    return Reason(**fields_from(Reason, document, recipes=read_recipes(document), **lists))


def _is_cause(reason: Reason) -> bool:
    return reason.kind in ("root", "unknown")


def _counted(counts: Mapping[str, int]) -> list[str]:
    return [f"{name} ({count:,})" for name, count in Counter(counts).most_common()]


def _reason_row(reason: Reason) -> list[str]:
    return [
        reason.code if _is_cause(reason) else f"({reason.code})",
        f"{reason.raw['count']:,}",
        percent_text(reason.cost_percent),
        percent_text(reason.ane_percent_if_fixed),
        reason.raw.get("confidence", ABSENT),
        some_of(_counted(reason.op_types), 2),
    ]
