"""Whether a model will load, stay on the Neural Engine and give right numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .gates import Gate, read_gates
from .page import Block, Caveat, Code, Report, Title
from .parts import Document, Model, fields_from, read_model
from .quantities import percent_text, some_of


@dataclass(frozen=True)
class Finding:
    """One kind of fault. An error will surely happen. Without `ops`, the whole model is meant."""

    code: str
    kind: Literal["load", "ane", "numbers"]
    severity: Literal["error", "warning"]
    ops: tuple[str, ...]
    modules: tuple[str, ...]
    function: str | None
    message: str
    fix: str
    recipes: Mapping[str, str] = field(repr=False)
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class Check(Report):
    """`passed` is true if no finding is an error, and everything that was asked for could be checked."""

    job_id: str
    model: Model
    chip: str
    passed: bool
    gates: tuple[Gate, ...]
    findings: tuple[Finding, ...]
    not_checked: tuple[str, ...]
    ane_percent: float | None
    raw: Document

    def _blocks(self) -> Iterator[Block]:
        errors = sum(one.severity == "error" for one in self.findings)
        outcome = "failed" if errors else "passed" if self.passed else "could not be fully checked"
        yield Title(
            f"{self.model.name} {outcome}. Errors: {errors}. Warnings: {len(self.findings) - errors}."
        )
        if (regions := self.raw.get("ane_regions")) is not None:
            yield Caveat(f"Compiled for an {self.chip.upper()}, and not run. ANE regions: {regions}.")
        else:
            yield Caveat(f"Predicted for an {self.chip.upper()}, and not measured.")
        for one in self.findings:
            yield from finding_blocks([one])
            if one.modules:
                yield f"  In: {some_of(one.modules, 5)}"
            yield f"  Fix: {one.fix}"
            yield from map(Code, one.recipes.values())
        if self.ane_percent is not None:
            yield f"{percent_text(self.ane_percent)} of the cost is on the ANE."
        yield from (f"Not checked: {gap}" for gap in self.not_checked)


def read_findings(holder: Document | None) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            **fields_from(
                Finding,
                one,
                ops=tuple(one["ops"]),
                modules=tuple(one.get("modules", ())),
                recipes=read_recipes(one),
            )
        )
        for one in (holder or {}).get("findings", ())
    )


def read_recipes(holder: Document) -> Mapping[str, str]:
    return {recipe["name"]: recipe["code"] for recipe in holder.get("recipes", ())}


def finding_blocks(findings: Sequence[Finding]) -> Iterator[Block]:
    for one in findings:
        where = f", in the function {one.function}" if one.function else ""
        yield f"{one.severity.title()}: {one.message} ({one.code}{where})"


def read_check(job: Document, model: Document) -> Check:
    document = job["result"]["check"]
    own = {
        "job_id": job["id"],
        "model": read_model(model),
        "gates": read_gates(job["result"]),
        "findings": read_findings(document),
        "not_checked": tuple(f"{gap['what']}. {gap['why']}" for gap in document["not_checked"]),
    }
    return Check(**fields_from(Check, document, **own))
