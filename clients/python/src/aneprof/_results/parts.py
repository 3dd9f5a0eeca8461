"""What several kinds of result have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from .page import Caveat

Document = Mapping[str, Any]

CORE_ML = "coreml"
TEST_DOUBLE = Caveat("TEST DOUBLE: a stand-in for Core ML made up these figures. None is a measurement.")


@dataclass(frozen=True)
class Model:
    """A stored model. Every call takes its `id` in place of a path.

    `content_id` is a hash of the graph, the interface and the weights alone, so converting again keeps it.
    """

    id: str
    name: str
    # Equal ids imply equal contents, so a Model that was made without it is still the same one.
    content_id: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Operation:
    """One op. `device` is `cpu`, `gpu` or `ane`. `time_ms` is a profile's, and `reason` a fallback's."""

    name: str
    type: str
    device: str | None
    time_ms: float | None
    reason: str | None
    raw: Document = field(repr=False)


def fields_from(kind: type[Any], document: Document, **others: Any) -> dict[str, Any]:
    """The arguments of a dataclass: `others`, the document as `raw`, and its namesakes for the rest."""
    known = {**document, "raw": document, **others}
    return {one.name: known.get(one.name) for one in fields(kind)}


def read_model(document: Document) -> Model:
    return Model(id=document["id"], name=document["name"], content_id=document.get("content_id"))


def read_warnings(holder: Document) -> tuple[str, ...]:
    return tuple(warning["message"] for warning in holder.get("warnings", ()))


def read_operations(holder: Document) -> tuple[Operation, ...]:
    return tuple(Operation(**fields_from(Operation, one)) for one in holder.get("operations", ()))


def engine_caveats(engines: Iterable[str]) -> Iterator[Caveat]:
    for engine in sorted(set(engines) - {CORE_ML}):
        yield Caveat(f"These are not Core ML's figures: the engine was {engine}.")
