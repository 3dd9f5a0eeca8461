"""Several candidates against one original."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from .accuracy import cosine_text, snr_text
from .gates import Gate, gate_blocks, read_gates
from .page import Block, Hyperlink, Report, Table, Title
from .parts import TEST_DOUBLE, Document, Model, engine_caveats, fields_from, read_model
from .quantities import ABSENT, bytes_text, milliseconds_text, percent_text, rise_text, setting_text


@dataclass(frozen=True)
class Variant:
    """One row. `snr_db` and `cosine` are those of its worst output, and `gates` those with no plain pass.

    It is `unbeaten` if no other is as good in size, speed, ANE share and accuracy, and better in one.
    `most_hurt` names the ops whose weights its compression changed most.
    """

    model: Model
    job: str | None
    size_bytes: float | None
    predict_ms: float | None
    ratio: float | None
    ane_percent: float | None
    snr_db: float | None
    cosine: float | None
    unbeaten: bool
    passed: bool
    gates: tuple[Gate, ...]
    most_hurt: tuple[str, ...]
    raw: Document = field(repr=False)


@dataclass(frozen=True, repr=False)
class Variants(Report):
    """`variants` are in order from the most to the least accurate. `passed` is true only if all passed."""

    batch_id: str
    url: str
    original: Variant
    variants: tuple[Variant, ...]
    passed: bool
    gates: tuple[Gate, ...]
    raw: Document

    def _blocks(self) -> Iterator[Block]:
        table = self.raw["variants"]
        measurements = [
            one for job in self.raw["jobs"] if job["result"] for one in job["result"]["measurements"]
        ]
        yield from gate_blocks([gate for gate in self.gates if gate.status != "passed" or gate.accepted_by])
        yield Title(f"Variants of {self.original.model.name}, with {setting_text(table)}")
        if any(one["test_double"] for one in measurements):
            yield TEST_DOUBLE
        yield from engine_caveats(one["engine"] for one in measurements)
        share = "ANE, predicted" if table["ane_source"] == "predicted" else "ANE"
        yield Table(
            "lrrrrrrrll",
            ["Model", "Size", "Predict", "Change", share, "SNR", "Cosine", "Top-1", "Unbeaten", "Gates"],
            [_row(one) for one in (self.original, *self.variants)],
        )
        yield f"SNR, cosine and top-1 agreement are those of the worst output, against {table['reference']}."
        for one in self.variants:
            if layers := [f"{weight['op']} ({weight['snr_db']:.1f} dB)" for weight in one.raw["most_hurt"]]:
                hurt = ", ".join(layers)
                yield f"In {one.model.name}, compression changed the weights of these layers most: {hurt}."
        yield Hyperlink(self.url)


def read_variants(batch: Document, url: str) -> Variants:
    original, *variants = map(_read_variant, batch["variants"]["rows"])
    return Variants(
        batch_id=batch["id"],
        url=url,
        original=original,
        variants=tuple(variants),
        passed=batch["passed"],
        gates=read_gates(batch),
        raw=batch,
    )


def _read_variant(row: Document) -> Variant:
    accuracy = row["accuracy"] or {}
    return Variant(
        **fields_from(
            Variant,
            row,
            model=read_model(row["model"]),
            snr_db=accuracy.get("snr_db"),
            cosine=accuracy.get("cosine"),
            passed=all(gate["status"] == "passed" for gate in row["gates"]),
            gates=read_gates(row),
            most_hurt=tuple(weight["op"] for weight in row["most_hurt"]),
        )
    )


def _row(one: Variant) -> list[str]:
    accuracy = one.raw["accuracy"]
    gates = ", ".join(f"{gate.name} {'accepted' if gate.accepted_by else gate.status}" for gate in one.gates)
    return [
        one.model.name,
        bytes_text(one.size_bytes),
        milliseconds_text(one.predict_ms),
        rise_text(one.ratio) if one.job else ABSENT,
        percent_text(one.ane_percent),
        snr_text(accuracy) if accuracy else ABSENT,
        cosine_text(accuracy) if accuracy else ABSENT,
        f"{accuracy['top1_percent']:.0f}%" if accuracy and "top1_percent" in accuracy else ABSENT,
        "yes" if one.unbeaten else "",
        gates or ("passed" if one.job else "original"),
    ]
