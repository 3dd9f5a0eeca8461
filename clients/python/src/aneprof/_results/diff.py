"""How two models differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from .page import Block, Report, Table, Title
from .parts import Document, Model, fields_from, read_model

MOST_ROWS = 10


@dataclass(frozen=True, repr=False)
class Diff(Report):
    """`summary` says it all in one line, and `raw` lists the ops, the weights and the interface."""

    base: Model
    candidate: Model
    summary: str
    graph: Literal["same", "changed", "unknown"]
    weights: Literal["same", "recompressed", "changed", "unknown"]
    raw: Document

    def _blocks(self) -> Iterator[Block]:
        yield Title(f"{self.candidate.name} against {self.base.name}")
        yield self.summary
        yield from self.raw["notes"]
        if ops := self.raw["ops"][:MOST_ROWS]:
            rows = [[op["change"], op["type"], op["name"], op.get("detail", "")] for op in ops]
            yield Table("llll", ["Change", "Type", "Op", ""], rows)
        if weights := self.raw["weight_differences"][:MOST_ROWS]:
            rows = [[one["type"], one["op"], one["parameter"], f"{one['snr_db']:.1f} dB"] for one in weights]
            yield Table("lllr", ["Type", "Op", "Weight", "SNR"], rows)


def read_diff(document: Document, base: Document, candidate: Document) -> Diff:
    return Diff(**fields_from(Diff, document, base=read_model(base), candidate=read_model(candidate)))
