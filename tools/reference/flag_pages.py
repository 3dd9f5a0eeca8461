"""A program's page of the manual, and its man page."""

from .flags import Command
from .markdown import page, table
from .sections import sections_of


def markdown_page(program: Command, guide: str) -> str:
    parts = []
    for section in sections_of(program):
        heading = f"## `{section.usage}`" if section.usage else f"## {section.title}"
        rows = [(f"`{typed}`", meaning.replace("*", "\\*")) for typed, meaning in section.rows]
        parts += [heading, section.text, table(["Flag or argument", "Meaning"], rows)]
    return page(f"The flags of `{program.title}`", f"{guide} says how they work together.", parts)


def roff(text: str) -> str:
    """The zero-width start keeps a leading dot from being a request."""
    plain = text.replace("\\", "\\e").replace("-", "\\-").replace("`", "")
    return "\\&" + "".join(one if one.isascii() else f"\\[u{ord(one):04X}]" for one in plain)


def man_page(program: Command, other: str) -> str:
    name = program.title
    lines = ['.\\" Written by ./dev docs.', f".TH {name.upper()} 1", ".SH NAME"]
    lines += [f"{name} \\- {roff(program.summary)}", ".SH SYNOPSIS", roff(program.usage() + " [FLAG...]")]
    lines += [".SH DESCRIPTION", roff(program.footer)]
    for section in sections_of(program):
        lines.append(f".SS {roff(section.usage or section.title)}")
        if section.text:
            lines.append(roff(section.text))
        for typed, meaning in section.rows:
            lines += [".TP", f".B {roff(typed)}", roff(meaning)]
    lines += [".SH SEE ALSO", f".BR {other} (1),", "and the manual in share/doc/aneprof."]
    return "\n".join(lines) + "\n"
