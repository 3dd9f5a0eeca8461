"""A report as a list of blocks, and its two renderings. All escaping happens here."""

from __future__ import annotations

import html
import textwrap
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Union

SCREEN_WIDTH = 100
INDENT = "  "


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Caveat:
    """Says what the figures are not."""

    text: str


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Hyperlink:
    url: str


@dataclass(frozen=True)
class Table:
    # One letter a column: l or r.
    alignment: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Block = Union[Title, Caveat, Code, Hyperlink, Table, str]


class Report(ABC):
    """Prints as a table, and shows as HTML in a notebook."""

    @abstractmethod
    def _blocks(self) -> Iterator[Block]: ...

    def __repr__(self) -> str:
        return as_text(self._blocks())

    def _repr_html_(self) -> str:
        # Without these classes, Jupyter reads what stands between two dollar signs as TeX.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html_of, self._blocks()))}</div>'


def printable(text: str) -> str:
    """Spells out whatever could move a terminal's cursor or reorder its text."""
    return "".join(
        letter if letter.isprintable() or unicodedata.category(letter) == "Zs" else ascii(letter)[1:-1]
        for letter in text
    )


def as_text(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Table):
            lines += [""] if lines and lines[-1] else []
            lines += [*_table_lines(block), ""]
        elif isinstance(block, Title):
            lines.append(printable(block.text))
        elif isinstance(block, Code):
            lines += ["", *((INDENT * 4 + printable(line)).rstrip() for line in block.text.splitlines()), ""]
        elif isinstance(block, Hyperlink):
            lines.append(INDENT + printable(block.url))
        else:
            lines += textwrap.wrap(
                printable(block.text if isinstance(block, Caveat) else block),
                SCREEN_WIDTH,
                initial_indent=INDENT,
                subsequent_indent=INDENT * 3,
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines).rstrip("\n")


def _display_width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else 1
        for letter in text
        if not unicodedata.combining(letter)
    )


def _table_lines(table: Table) -> Iterator[str]:
    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(_display_width, column)) for column in zip(*rows)]
    for row in rows:
        cells = []
        for cell, width, side in zip(row, widths, table.alignment):
            padding = " " * (width - _display_width(cell))
            cells.append(cell + padding if side == "l" else padding + cell)
        yield (INDENT + "  ".join(cells)).rstrip()


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _html_row(tag: str, cells: Sequence[str], alignment: str) -> str:
    sides = ("left" if side == "l" else "right" for side in alignment)
    row = (f'<{tag} style="text-align: {side}">{_escaped(cell)}</{tag}>' for cell, side in zip(cells, sides))
    return f"<tr>{''.join(row)}</tr>"


def _html_of(block: Block) -> str:
    if isinstance(block, Table):
        header = _html_row("th", block.header, block.alignment)
        body = "".join(_html_row("td", row, block.alignment) for row in block.rows)
        return f"<table><thead>{header}</thead><tbody>{body}</tbody></table>"
    if isinstance(block, Code):
        return "<pre>" + "\n".join(map(_escaped, block.text.splitlines())) + "</pre>"
    if isinstance(block, Title):
        return f"<p><strong>{_escaped(block.text)}</strong></p>"
    if isinstance(block, Caveat):
        return f"<p><mark>{_escaped(block.text)}</mark></p>"
    if isinstance(block, Hyperlink):
        return f'<p><a href="{_escaped(block.url)}" target="_blank">{_escaped(block.url)}</a></p>'
    return f'<p style="white-space: pre-wrap">{_escaped(block)}</p>'
