"""A candidate against its base."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .accuracy import accuracy_blocks, outputs_table
from .check import Finding, finding_blocks, read_findings
from .diff import Diff, read_diff
from .gates import Gate, gate_blocks, read_gates
from .page import Block, Hyperlink, Report, Table, Title
from .parts import TEST_DOUBLE, Document, Model, engine_caveats, fields_from, read_model, read_warnings
from .quantities import ABSENT, metric_text, rise_text, setting_text, some_of

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive"]


@dataclass(frozen=True)
class MetricComparison:
    """One metric with one setting. `ratio` is candidate over base, and `ci95` its interval.

    `shapes` is set for a comparison at the upper bound of the inputs' ranges.
    """

    compute_units: str
    metric: str
    base: float
    candidate: float
    ratio: float | None
    ci95: tuple[float, float] | None
    verdict: Verdict
    gated: bool
    raw: Document = field(repr=False)
    shapes: Mapping[str, Sequence[int]] | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """`passed` is true only if every gate passed. `url` is the job's dashboard page, and `raw` the job."""

    job_id: str
    url: str
    base: Model
    candidate: Model
    verdict: Verdict
    passed: bool
    gates: tuple[Gate, ...]
    metrics: tuple[MetricComparison, ...]
    test_double: bool
    warnings: tuple[str, ...]
    raw: Document
    diff: Diff | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What `check` finds in the candidate."""
        return read_findings((self.raw["result"] or {}).get("check"))

    def _blocks(self) -> Iterator[Block]:
        result = self.raw["result"]
        yield from gate_blocks(self.gates)
        yield from finding_blocks(self.findings)
        outcome: str = self.verdict
        if self.gates and not any(one["gated"] for one in result["comparisons"]):
            worst = self.gates[0]
            outcome = (
                "passed"
                if self.passed
                else f"the {worst.name} gate {'failed' if worst.status == 'failed' else 'is unchecked'}"
            )
        elif self.gates and self.gates[0].status == "failed" and self.verdict != "regressed":
            outcome = f"the {self.gates[0].name} gate failed, and the metrics' verdict is {self.verdict}"
        yield Title(f"{self.candidate.name} against {self.base.name}: {outcome}")
        if self.diff:
            yield self.diff.summary
        if self.test_double:
            yield TEST_DOUBLE
        yield from engine_caveats(
            one["engine"] for one in (*result["base_measurements"], *result["measurements"])
        )
        yield Table(
            "llrrrrl",
            ["Compute units", "Metric", "Base", "Candidate", "Change", "95% interval", "Verdict"],
            [_metric_row(one) for one in self.metrics],
        )
        for one in result["comparison"].get("agreement", ()):
            if one["outputs"]:
                yield f"Outputs with {setting_text(one)}, against the base's."
                yield outputs_table(one["outputs"])
        for one in result["measurements"]:
            yield from accuracy_blocks(one["compute_units"], one["accuracy"]) if "accuracy" in one else ()
        if moved := result["comparison"]["moved_ops"]:
            moves = [f"{op['name']} ({op['from']} to {op['to']} with {op['compute_units']})" for op in moved]
            yield f"Moved: {some_of(moves, 5)}."
        yield from (f"Warning: {warning}" for warning in self.warnings)
        yield Hyperlink(self.url)


def read_comparison(job: Document, url: str, base: Document, candidate: Document) -> Comparison:
    summary = job["result"]["comparison"]
    return Comparison(
        job_id=job["id"],
        url=url,
        base=read_model(base),
        candidate=read_model(candidate),
        verdict=summary["verdict"],
        passed=summary["passed"],
        gates=read_gates(summary),
        metrics=tuple(
            MetricComparison(**fields_from(MetricComparison, one, ci95=one["ci95"] and tuple(one["ci95"])))
            for one in job["result"]["comparisons"]
        ),
        test_double=summary["test_double"],
        warnings=(*read_warnings(job), *summary["warnings"]),
        raw=job,
        diff=read_diff(summary["diff"], base, candidate) if "diff" in summary else None,
    )


def _metric_row(one: MetricComparison) -> list[str]:
    has_interval = one.ci95 is not None and one.ci95[0] != one.ci95[1]
    return [
        setting_text(one.raw),
        one.metric,
        metric_text(one.metric, one.base),
        metric_text(one.metric, one.candidate),
        rise_text(one.ratio),
        " to ".join(map(rise_text, one.ci95 or ())) if has_interval else ABSENT,
        one.verdict + (" (gate)" if one.gated else ""),
    ]
