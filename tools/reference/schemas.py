"""The routes and the fields that the files of schemas/ describe."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

OPENAPI = "openapi.json"
NOT_DOCUMENTS = {OPENAPI, "common.json", "mcp-tools.json"}


@dataclass(frozen=True)
class Field:
    # With dots, [] for an array's items and * for a map's values.
    path: str
    # JSON's types, or the name of another document.
    types: tuple[str, ...]
    values: tuple[str, ...]
    required: bool
    default: str
    meaning: str


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    scope: str
    summary: str
    # Each one's path starts with its place: "query", "header" or "path".
    parameters: list[Field]
    # By "request" or by status: each media type's document, if it has one.
    bodies: dict[str, dict[str, str]]


class Schemas:
    def __init__(self, folder: Path) -> None:
        self.files = {file.name: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}

    def documents(self) -> dict[str, Any]:
        return {Path(name).stem: schema for name, schema in self.files.items() if name not in NOT_DOCUMENTS}

    def resolved(self, node: Any, file: str) -> tuple[Any, str]:
        """A reference to a whole document stays one."""
        while "#" in node.get("$ref", ""):
            other, _, pointer = node["$ref"].partition("#/")
            file = other or file
            target = reduce(lambda parent, key: parent[key], pointer.split("/"), self.files[file])
            node = target | {key: value for key, value in node.items() if key != "$ref"}
        return node, file

    def fields(self, node: Any, file: str, path: str = "", required: bool = False) -> Iterator[Field]:
        """This one, and all within it."""
        node, file = self.resolved(node, file)
        forms = [self.resolved(one, file) for one in node.get("anyOf", []) + node.get("oneOf", [])]
        forms.insert(0, (node, file))
        types = [name for form, _ in forms for name in types_of(form)]
        values = [json.dumps(value).strip('"') for form, _ in forms for value in form.get("enum", [])]
        default = json.dumps(node["default"]) if "default" in node else ""
        meaning = node.get("description", "")
        yield Field(path, tuple(dict.fromkeys(types)), tuple(values), required, default, meaning)
        for form, home in forms:
            for name, inner in form.get("properties", {}).items():
                yield from self.fields(
                    inner, home, f"{path}.{name}".lstrip("."), name in form.get("required", [])
                )
            for key, step in (("items", "[]"), ("additionalProperties", ".*")):
                if isinstance(form.get(key), dict):
                    yield from self.fields(form[key], home, path + step)

    def routes(self) -> Iterator[Route]:
        for path, item in self.files[OPENAPI]["paths"].items():
            for method, operation in item.items():
                if method == "parameters":
                    continue
                listed = item.get("parameters", []) + operation.get("parameters", [])
                bodies = {"request": operation.get("requestBody", {})} | operation["responses"]
                yield Route(
                    method.upper(),
                    path,
                    "".join(scope for one in operation.get("security", []) for scope in one.get("token", [])),
                    operation["summary"],
                    [self.parameter(one) for one in listed],
                    {status: self.documents_in(body) for status, body in bodies.items()},
                )

    def parameter(self, listed: Any) -> Field:
        one, _ = self.resolved(listed, OPENAPI)
        schema = one["schema"] | {"description": one.get("description", "")}
        return next(self.fields(schema, OPENAPI, f"{one['in']} {one['name']}", one.get("required", False)))

    def documents_in(self, body: Any) -> dict[str, str]:
        content = self.resolved(body, OPENAPI)[0].get("content", {})
        return {
            media: " or ".join(next(self.fields(one.get("schema", {}), OPENAPI)).types)
            for media, one in content.items()
        }


def types_of(form: Any) -> list[str]:
    if "$ref" in form:
        return [Path(form["$ref"]).stem]
    named = form.get("type", ["null" if value is None else "string" for value in form.get("enum", [])])
    return [named] if isinstance(named, str) else list(named)
