"""The checks that a model must pass. What could not be checked is never a pass."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from .page import Block, Title
from .parts import Document, fields_from


@dataclass(frozen=True)
class Gate:
    """One check. `accepted_by` is a commit or `request` if the gate passes only because it was accepted."""

    name: str
    status: Literal["failed", "unchecked", "passed"]
    detail: str
    accepted_by: str | None = None


def read_gates(holder: Document) -> tuple[Gate, ...]:
    return tuple(Gate(**fields_from(Gate, one)) for one in holder.get("gates", ()))


def gate_sentence(gate: Gate) -> str:
    if gate.accepted_by:
        outcome = "is accepted"
    else:
        outcome = "is unchecked" if gate.status == "unchecked" else gate.status
    return f"The {gate.name} gate {outcome}. {gate.detail}"


def gate_blocks(gates: Sequence[Gate]) -> Iterator[Block]:
    """A report starts with these, since its first line may be all that is read. The worst comes first."""
    return (Title(gate_sentence(gate)) for gate in gates)
