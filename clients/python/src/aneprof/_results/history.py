"""A metric over time."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import TYPE_CHECKING, Any

from .page import Block, Caveat, Report, Table, Title
from .parts import CORE_ML, Document, fields_from
from .quantities import ABSENT, metric_text

if TYPE_CHECKING:
    import pandas

TEST_DOUBLE_ENGINE = "coreml_test_double"
CHANGE_HEADER = ["Benchmark", "Setting", "Machine", "Source", "Changed at", "Before", "After", ""]


@dataclass(frozen=True)
class Point:
    """One job's value. `time` is its commit's, or else its submission's, and `model` an id."""

    time: datetime
    commit: str | None
    value: float
    low: float | None
    high: float | None
    suspect: bool
    imported: bool
    job: str
    model: str
    os_build: str


@dataclass(frozen=True)
class ChangePoint:
    """Where a series moved. `commit` is the first at the new level, or the first of a slow drift."""

    time: datetime
    commit: str | None
    before: float
    after: float
    is_worse: bool
    raw: Document = field(repr=False)

    @property
    def drift_commits(self) -> int | None:
        """How many commits a slow drift spans. It is None for a change that came at once."""
        commits: int | None = self.raw.get("drift", {}).get("commits")
        return commits

    @property
    def diff(self) -> str | None:
        """How the model changed with it, if the daemon knows."""
        summary: str | None = self.raw.get("diff", {}).get("summary")
        return summary


@dataclass(frozen=True)
class Series:
    """The points that were measured in the same way, oldest first."""

    project: str
    benchmark: str
    metric: str
    compute_units: str
    engine: str
    engine_options: Mapping[str, Any]
    function: str | None
    shapes: Mapping[str, Sequence[int]]
    machine: str
    branch: str | None
    test_double: bool
    points: tuple[Point, ...] = field(repr=False)
    change_points: tuple[ChangePoint, ...]
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class History(Report):
    """Every series that matched. `raw` holds the `series` of all pages."""

    series: tuple[Series, ...]
    raw: Document

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each point, after the fields of its series. Needs pandas."""
        import pandas

        nested = ("points", "change_points", "raw")
        series_columns = [one.name for one in fields(Series) if one.name not in nested]
        point_columns = [one.name for one in fields(Point)]
        rows = []
        for series in self.series:
            key = [_hashable(getattr(series, column)) for column in series_columns]
            rows += [key + [getattr(point, column) for column in point_columns] for point in series.points]
        frame = pandas.DataFrame(rows, columns=series_columns + point_columns)
        frame = frame.astype(dict.fromkeys(("value", "low", "high"), float))
        return frame.assign(time=pandas.to_datetime(frame["time"], utc=True))

    def _blocks(self) -> Iterator[Block]:
        if not self.series:
            yield Title("No point in the history matches.")
            return
        yield Title(f"History of {self.series[0].metric}")
        if any(one.test_double for one in self.series):
            yield Caveat("TEST DOUBLE: a stand-in for Core ML made up the series that are marked so.")
        yield Table(
            "llllrr",
            ["Benchmark", "Setting", "Machine", "Source", "Points", "Latest"],
            [_series_row(one) for one in self.series],
        )
        changes = [change_row(one, change) for one in self.series for change in one.change_points]
        if changes:
            yield Table("lllllrrl", CHANGE_HEADER, changes)


def read_history(series: Sequence[Document]) -> History:
    return History(series=tuple(read_series(one) for one in series), raw={"series": series})


def read_series(document: Document) -> Series:
    points = tuple(Point(**fields_from(Point, one, time=_time_of(one))) for one in document["points"])
    return Series(
        **fields_from(
            Series,
            document,
            test_double=document["engine"] == TEST_DOUBLE_ENGINE,
            points=points,
            change_points=tuple(map(read_change_point, document["change_points"])),
        )
    )


def read_change_point(document: Document) -> ChangePoint:
    return ChangePoint(**fields_from(ChangePoint, document, time=_time_of(document)))


def _time_of(document: Document) -> datetime:
    # Before Python 3.11, fromisoformat does not know the Z.
    return datetime.fromisoformat(document["time"].replace("Z", "+00:00"))


def _hashable(value: object) -> object:
    """So that pandas can group by it."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True) if isinstance(value, Mapping) else value


def _source_text(series: Series) -> str:
    labels = []
    if series.test_double:
        labels.append("TEST DOUBLE")
    elif series.engine != CORE_ML:
        labels.append("not Core ML")
    if any(point.imported for point in series.points):
        labels.append("imported")
    return series.engine + (f" ({', '.join(labels)})" if labels else "")


def _key_cells(series: Series) -> list[str]:
    setting = [series.compute_units, *([series.function] if series.function else [])]
    setting += [f"{name}={'x'.join(map(str, shape))}" for name, shape in series.shapes.items()]
    setting += [f"{name}={value}" for name, value in series.engine_options.items()]
    return [
        f"{series.project}/{series.benchmark}" + (f" on {series.branch}" if series.branch else ""),
        ", ".join(setting),
        series.machine,
        _source_text(series),
    ]


def _series_row(series: Series) -> list[str]:
    latest = metric_text(series.metric, series.points[-1].value) if series.points else ABSENT
    return [*_key_cells(series), f"{len(series.points):,}", latest]


def change_row(series: Series, change: ChangePoint) -> list[str]:
    mark = change.raw["mark"]
    place = change.commit or f"{change.time:%Y-%m-%d %H:%M} UTC"
    return [
        *_key_cells(series),
        f"slow drift over {change.drift_commits:,} commits from {place}" if change.drift_commits else place,
        metric_text(series.metric, change.before),
        metric_text(series.metric, change.after),
        ("worse" if change.is_worse else "better")
        + ("" if mark == "none" else f" ({mark})")
        + (f". {change.diff}" if change.diff else ""),
    ]
