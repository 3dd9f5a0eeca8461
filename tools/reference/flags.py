"""The programs' commands and flags, as they list them."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

UNGROUPED = "OPTIONS"


@dataclass(frozen=True)
class Flag:
    # An argument has none.
    names: tuple[str, ...]
    argument: str
    # The placeholder. A switch has none.
    value: str
    repeats: bool
    required: bool
    default: str
    # The help leaves out a flag that has none.
    group: str
    meaning: str

    def usage(self) -> str:
        if self.names:
            return f"{', '.join(self.names)} {self.value}".strip()
        word = self.argument.upper() + ("..." if self.repeats else "")
        return word if self.required else f"[{word}]"

    def explanation(self) -> str:
        # Where the meaning tells the default, the value is this machine's.
        is_told = not self.default or "By default" in self.meaning
        return self.meaning + ("." if is_told else f". By default {self.default}.")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    summary: str
    footer: str
    flags: tuple[Flag, ...]
    commands: tuple["Command", ...]

    @property
    def title(self) -> str:
        return " ".join(self.words)

    def with_all_below(self) -> Iterator["Command"]:
        yield self
        for command in self.commands:
            yield from command.with_all_below()

    def shown_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.group and flag.names]

    def usage(self) -> str:
        arguments = [flag.usage() for flag in self.flags if not flag.names]
        return " ".join([self.title, *(["COMMAND"] if self.commands else arguments)])


def command_of(listed: Any, above: tuple[str, ...] = ()) -> Command:
    words = (*above, listed["name"])
    flags = tuple(
        Flag(**one | {"names": tuple(one["names"]), "value": one["value"].partition(":")[0]})
        for one in listed["flags"]
    )
    commands = tuple(command_of(one, words) for one in listed["commands"])
    return Command(words, listed["summary"].rstrip("."), listed["footer"], flags, commands)


def read_program(program: Path) -> Command:
    return command_of(json.loads(subprocess.check_output([program, "--list-flags"], env={})))
