"""What programs can rely on, as a line for each fact. A release's lines must stay true in every later one."""

import dataclasses
import inspect
import re
import typing
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from .flags import read_program
from .schemas import Field, Schemas
from .tables import read_tables


def value_facts(name: str, field: Field, is_sent: bool) -> Iterator[str]:
    """What is sent may come to take more types, and what is received may not."""
    yield from (
        (f"{name} takes {one}" for one in field.types)
        if is_sent
        else [f"{name} is {'|'.join(sorted(field.types))}"]
    )
    yield from (f"{name} can be {value}" for value in field.values)
    if field.required and not is_sent:
        yield f"{name} is always there"


def api_facts(schemas: Schemas) -> Iterator[str]:
    for route in schemas.routes():
        name = f"route {route.method} {route.path}"
        yield f"{name} needs {[route.scope, *(one.path for one in route.parameters if one.required)]}"
        for parameter in route.parameters:
            yield from value_facts(f"{name} {parameter.path}", parameter, is_sent=True)
        for status, bodies in route.bodies.items():
            yield f"{name} {status}"
            yield from (f"{name} {status} {media} {document}".strip() for media, document in bodies.items())
    for document, schema in schemas.documents().items():
        is_sent = schema.get("additionalProperties") is False
        fields = list(schemas.fields(schema, f"{document}.json"))
        for field in fields:
            yield from value_facts(f"field {document}.{field.path}".rstrip("."), field, is_sent)
            if is_sent and "object" in field.types:
                needed = [
                    one.path for one in fields if one.required and one.path.rpartition(".")[0] == field.path
                ]
                yield f"field {document}.{field.path}".rstrip(".") + f" needs {needed}"
    for field in schemas.fields(schemas.files["mcp-tools.json"], "mcp-tools.json"):
        yield from value_facts(f"tool {field.path}".strip(), field, is_sent=True)


def flag_facts(program: Path) -> Iterator[str]:
    for command in read_program(program).with_all_below():
        required = [one.argument or one.names[-1] for one in command.flags if one.required]
        yield f"command {command.title} needs {required}"
        for flag in command.flags:
            kind = {
                "": "a switch",
                "INT": "a number",
                "UINT": "a number",
                "FLOAT": "a number",
                "N": "a number",
            }
            for name in flag.names or [flag.argument]:
                yield f"flag {command.title} {name} is {kind.get(flag.value, 'a text')}"
                if flag.repeats:
                    yield f"flag {command.title} {name} repeats"


def code_facts(programs: Path) -> Iterator[str]:
    tables = read_tables(programs)
    yield from (f"exit {number} is {name}" for name, number in tables["exit_statuses"].items())
    for kind in ("error", "warning"):
        yield from (f"{kind} {name}" for name in tables[f"{kind}_codes"])


def python_facts(package: ModuleType) -> Iterator[str]:
    for name in package.__all__:
        thing = getattr(package, name)
        yield f"python {name}"
        if inspect.isfunction(thing):
            yield from (f"python {name}({option})" for option in options_of(thing))
            continue
        fields = (
            [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        )
        yield from (f"python {name}.{member}" for member in [*fields, *vars(thing)] if member[0] != "_")


def options_of(function: typing.Callable[..., object]) -> Iterator[str]:
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is not parameter.VAR_KEYWORD:
            yield name
            continue
        # The annotation is Unpack[SomeOptions], as text.
        (options,) = re.findall(r"Unpack\[(\w+)\]", str(parameter.annotation))
        yield from inspect.getmodule(function).__dict__[options].__annotations__


def surface_of(root: Path, programs: Path, package: ModuleType) -> set[str]:
    return {
        *api_facts(Schemas(root / "schemas")),
        *flag_facts(programs / "aneprof"),
        *flag_facts(programs / "aneprofd"),
        *code_facts(programs),
        *python_facts(package),
    }
