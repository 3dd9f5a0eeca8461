"""The latest change points of all series."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from .._errors import RequestError
from .history import CHANGE_HEADER, ChangePoint, Series, change_row, read_change_point, read_series
from .page import Block, Report, Table, Title
from .parts import Document


@dataclass(frozen=True)
class Change:
    """A change point. Its `series` says what moved, and holds no points."""

    series: Series
    change_point: ChangePoint


@dataclass(frozen=True, repr=False)
class Changes(Report):
    """What moved to a new level, newest first."""

    changes: tuple[Change, ...]
    raw: Document

    def _blocks(self) -> Iterator[Block]:
        if not self.changes:
            yield Title("No change point was found.")
            return
        yield Title("Change points")
        rows = [[one.series.metric, *change_row(one.series, one.change_point)] for one in self.changes]
        yield Table("llllllrrl", ["Metric", *CHANGE_HEADER], rows)


def read_changes(document: Document) -> Changes:
    # An empty list would read as good news, although nothing was searched.
    if "unmatched" in document:
        raise RequestError(document["unmatched"], "not_found")
    changes = (
        Change(read_series(one["series"]), read_change_point(one["change_point"]))
        for one in document["changes"]
    )
    return Changes(changes=tuple(changes), raw=document)
