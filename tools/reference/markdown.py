"""Pieces of a generated page."""

from collections.abc import Iterable, Sequence


def page(title: str, opening: str, parts: Iterable[str]) -> str:
    return (
        "\n\n".join([f"# {title}", f"{opening} `./dev docs` writes this page.", *filter(None, parts)]) + "\n"
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [headings, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]]) if lines[1:] else ""
