"""A model's outputs against the expected ones."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .page import Block, Table
from .parts import Document, fields_from
from .quantities import ABSENT, percent_text


@dataclass(frozen=True)
class Accuracy:
    """The outputs against the reference's. Each figure is by output, and None where there is none."""

    source: Literal["measured", "simulated"]
    snr_db: Mapping[str, float | None]
    passed: bool | None
    raw: Document = field(repr=False)
    cosine: Mapping[str, float | None] = field(default_factory=dict)


def read_accuracy(document: Document) -> Accuracy:
    figures = {
        key: {one["name"]: one.get(key) for one in document["outputs"]} for key in ("snr_db", "cosine")
    }
    return Accuracy(**fields_from(Accuracy, document, **figures))


def accuracy_blocks(setting: str, accuracy: Document) -> Iterator[Block]:
    against = {
        "model": f"{accuracy.get('reference_name')} in float32",
        "outputs": "the expected outputs",
    }.get(accuracy.get("reference", "self"), "float32")
    gate = {None: "", True: " It passed.", False: " It did not reach min_snr_db."}[accuracy["passed"]]
    yield f"Accuracy with {setting}, {accuracy['source']}, against {against}.{gate}"
    if overflow := accuracy["first_overflow"]:
        yield f"The first op to overflow float16 is {overflow['name']} ({overflow['type']})."
    yield outputs_table(accuracy["outputs"])


def outputs_table(outputs: Sequence[Document]) -> Table:
    header = ["Output", "SNR", "Cosine", "Largest error", "Top-1", "Top-5", "NaN", "Infinite"]
    return Table("lrrrrrrr", header, [_row(output) for output in outputs])


def snr_text(output: Document) -> str:
    if "not_comparable" in output:
        return "not comparable"
    if output["snr_db"] is not None:
        return f"{output['snr_db']:.1f} dB"
    if "new_non_finite_count" in output:
        return "not finite"
    return "exact" if output["exact"] else ABSENT


def cosine_text(output: Document) -> str:
    return f"{output['cosine']:.4f}" if "cosine" in output else ABSENT


def _row(output: Document) -> list[str]:
    error = output["max_abs_error"]
    return [
        output["name"],
        snr_text(output),
        cosine_text(output),
        ABSENT if error is None else f"{error:.3g}",
        percent_text(output.get("top1_percent")),
        percent_text(output.get("top5_percent")),
        f"{output['nan_count']:,}",
        f"{output['infinity_count']:,}",
    ]
