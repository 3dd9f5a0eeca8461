"""A rewritten model, and the proof of each rewrite."""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from .._daemon.discovery import StrPath
from .._daemon.link import Link
from .._errors import AneprofError, RequestError
from .._sources.mlmodel import MLModel, chosen_function
from .accuracy import snr_text
from .check import Finding, finding_blocks, read_findings
from .gates import Gate, read_gates
from .page import Block, Caveat, Code, Report, Table, Title
from .parts import Document, Model, fields_from, read_model
from .quantities import ABSENT, percent_text, some_of

STATUS_WORDS = {"kept": "Kept", "dropped": "Dropped", "not_tried": "Not tried"}


@dataclass(frozen=True)
class Rewrite:
    """`limits` say which inputs are no longer valid. `snr_db` is None for outputs that are identical."""

    name: str
    status: Literal["kept", "dropped", "not_tried"]
    reason: str
    ops: tuple[str, ...]
    cured: tuple[str, ...]
    limits: tuple[str, ...]
    snr_db: float | None
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class Fix(Report):
    """`model` describes the original. `findings`, `ane_percent` and `passed` are those of the result."""

    job_id: str
    model: Model
    changed: bool
    passed: bool
    gates: tuple[Gate, ...]
    rewrites: tuple[Rewrite, ...]
    findings: tuple[Finding, ...]
    ane_percent: float | None
    raw: Document
    _original: object
    _packages: Mapping[str, Path]

    @cached_property
    def mlmodel(self) -> Any:
        """The result as a coremltools MLModel. With nothing to fix, that is the original."""
        if not self.changed and isinstance(self._original, MLModel):
            return self._original
        source = self._packages.get("model", self._original)
        if not isinstance(source, (str, os.PathLike)) or not Path(source).is_dir():
            raise RequestError("Nothing was rewritten, and the original is no package on this machine.")
        from coremltools.models import MLModel as Loaded

        # The MLModel outlives this result, and so gets files of its own, which coremltools removes at exit.
        copy = shutil.copytree(source, tempfile.mkdtemp(suffix=".mlpackage"), dirs_exist_ok=True)
        known = {
            "function_name": chosen_function(self._original),
            "compute_units": getattr(self._original, "compute_unit", None),
        }
        return Loaded(str(copy), is_temp_package=True, **{name: one for name, one in known.items() if one})

    def save(self, path: StrPath) -> None:
        """Writes the result, and beside it any part that was cut off. It replaces nothing."""
        target = Path(path).expanduser()
        if not self.changed:
            raise RequestError("No rewrite was kept, so there is nothing to save. Check `changed` first.")
        if target.suffix != ".mlpackage":
            raise RequestError(
                f'"{target}" must end in .mlpackage, or Core ML will not take it.', "invalid_path"
            )
        paths = {
            role: target if role == "model" else target.with_name(f"{target.stem}-{role}.mlpackage")
            for role in self._packages
        }
        for one in paths.values():
            if os.path.lexists(one):
                raise RequestError(f'"{one}" exists. Remove it, or choose another path.', "invalid_path")
        with tempfile.TemporaryDirectory(dir=target.absolute().parent) as folder:
            for role, one in paths.items():
                Path(shutil.copytree(self._packages[role], Path(folder, role))).rename(one)

    def _blocks(self) -> Iterator[Block]:
        kept = sum(one.status == "kept" for one in self.rewrites)
        outcome = f"was rewritten. Rewrites kept: {kept}" if self.changed else "was left as it is"
        yield Title(f"{self.model.name} {outcome}. Findings left: {len(self.findings)}.")
        yield Caveat(
            f"Predicted for an {self.raw['before']['chip'].upper()}, with float16 simulated on the CPU."
        )
        if self.changed:
            yield self._before_and_after()
        for one in self.rewrites:
            yield f"{STATUS_WORDS[one.status]} {one.name}: {one.reason}"
            if one.ops:
                yield f"  Ops: {some_of(one.ops, 5)}"
            if one.status == "kept" and "agreement" in one.raw:
                wide, rounded = (snr_text(one.raw[key]) for key in ("float32_agreement", "agreement"))
                yield f"  Agreement: {wide} in float32, and {rounded} with float16 simulated."
            yield from (f"  Limit: {limit}" for limit in one.limits)
        for finding in self.findings:
            yield from finding_blocks([finding])
            yield f"  Fix: {finding.fix}"
            yield from map(Code, finding.recipes.values())
        yield from self.raw["notes"]
        yield from self._speed()

    def _before_and_after(self) -> Table:
        sides = (self.raw["before"], self.raw["after"])
        outputs = (self.raw.get("original_agreement"), self.raw.get("agreement"))
        rows = [
            ["Findings", *(str(len(side["findings"])) for side in sides)],
            ["Cost on the ANE", *(percent_text(side.get("ane_percent")) for side in sides)],
            ["Against the original in float32", *(snr_text(one) if one else ABSENT for one in outputs)],
        ]
        return Table("lrr", ["", "Before", "After"], rows)

    def _speed(self) -> Iterator[Block]:
        if race := self.raw.get("race"):
            times = race["predict"]
            figures = (
                f"It predicts in {times['candidate']:.3g} ms, and the original in {times['base']:.3g} ms"
            )
            yield f"{'A test double raced it' if race['test_double'] else figures}: {times['verdict']}."
        elif "speed_unknown" in self.raw:
            yield Caveat(f"The speed is not known. {self.raw['speed_unknown']}")
            if "race_command" in self.raw:
                yield "With a daemon on a Mac, aneprof.compare(original, result.mlmodel) will tell."


def read_fix(link: Link, job: Document, model: Document, original: object) -> Fix:
    """Downloads the new packages into a folder that goes with the result."""
    document = job["result"]["fix"]
    folder = Path(tempfile.mkdtemp(prefix="aneprof-"))
    packages = {one["role"]: folder / f"{one['role']}.mlpackage" for one in document["models"]}
    result = Fix(
        job_id=job["id"],
        model=read_model(model),
        changed=bool(packages),
        passed=document["after"]["passed"],
        gates=read_gates(job["result"]),
        rewrites=tuple(map(_read_rewrite, document["rewrites"])),
        findings=read_findings(document["after"]),
        ane_percent=document["after"].get("ane_percent"),
        raw=document,
        _original=original,
        _packages=packages,
    )
    weakref.finalize(result, shutil.rmtree, folder, ignore_errors=True)
    for one in document["models"]:
        for file in one["files"]:
            _download(link, file, packages[one["role"]])
    return result


def _read_rewrite(document: Document) -> Rewrite:
    lists = {name: tuple(document[name]) for name in ("ops", "cured", "limits")}
    return Rewrite(
        **fields_from(Rewrite, document, **lists, snr_db=document.get("agreement", {}).get("snr_db"))
    )


def _download(link: Link, file: Document, package: Path) -> None:
    relative = PurePosixPath(file["path"])
    if relative.is_absolute() or ".." in relative.parts:
        raise AneprofError(f"The daemon named the file {file['path']!r}, which is outside the model.")
    path = package / relative
    path.parent.mkdir(parents=True, exist_ok=True)
    link.download(f"/v1/blobs/{file['digest']}", path)
    digest = hashlib.sha256()
    with path.open("rb") as written:
        while chunk := written.read(1 << 20):
            digest.update(chunk)
    if f"sha256:{digest.hexdigest()}" != file["digest"]:
        raise AneprofError(f"{file['path']} was damaged on its way here. Call fix again.")
