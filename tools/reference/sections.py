"""Arranges a program's flags so that each group of them stands once."""

from collections.abc import Iterator
from dataclasses import dataclass

from .flags import UNGROUPED, Command, Flag


@dataclass(frozen=True)
class Section:
    title: str
    usage: str
    text: str
    # What is typed, and what it means.
    rows: list[tuple[str, str]]


def rows_of(flags: list[Flag]) -> list[tuple[str, str]]:
    return [(flag.usage(), flag.explanation()) for flag in flags]


def group_title(flag: Flag) -> str:
    return flag.group.partition(". ")[0]


def command_section(command: Command, program: Command) -> Section:
    is_program = command is program
    own = [
        flag
        for flag in command.flags
        if flag.group == UNGROUPED and (is_program or flag not in program.flags)
    ]
    groups = dict.fromkeys(group_title(flag) for flag in command.shown_flags() if flag.group != UNGROUPED)
    text = command.summary + "."
    if is_program and program.commands:
        text += " Its commands take these flags too."
    elif groups and not is_program:
        text += f" It also takes flags of these groups: {', '.join(groups)}."
    return Section(command.title, command.usage(), text, rows_of(own))


def group_sections(program: Command) -> Iterator[Section]:
    groups: dict[str, dict[Flag, list[str]]] = {}
    for command in program.with_all_below():
        for flag in command.shown_flags():
            if flag.group != UNGROUPED:
                groups.setdefault(flag.group, {}).setdefault(flag, []).append(command.words[-1])
    for group, takers in groups.items():
        title, _, remark = group.partition(". ")
        all_takers = {name for names in takers.values() for name in names}
        rows = [
            (
                flag.usage(),
                flag.explanation() + ("" if set(names) == all_takers else f" For {', '.join(names)}."),
            )
            for flag, names in takers.items()
        ]
        yield Section(title, "", remark and remark + ".", rows)


def sections_of(program: Command) -> list[Section]:
    return [*(command_section(one, program) for one in program.with_all_below()), *group_sections(program)]
