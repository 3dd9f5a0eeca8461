"""The fields of a job request, with the notes that say which clients offer them."""

from dataclasses import dataclass
from typing import Any

from .schemas import Schemas

REQUEST = "job-request.json"
PLAIN_TYPES = {"boolean": "bool", "integer": "int", "number": "float", "string": "str"}


@dataclass(frozen=True)
class RequestField:
    name: str
    # With its reference followed.
    schema: dict[str, Any]

    @property
    def reference(self) -> str:
        return f"{REQUEST}#/properties/{self.name}"

    @property
    def is_plain(self) -> bool:
        """A list or an object needs code of its own in each client but the suite file."""
        return "enum" in self.schema or self.schema.get("type") in PLAIN_TYPES

    def is_offered(self, client: str, kind: str) -> bool:
        """core/schema/field_notes.cpp reads the notes in the same way."""
        notes = self.schema.get("x-offered", {})
        is_left_out = {client, kind, f"{client}:{kind}"} & set(notes.get("not_in", []))
        return kind in notes.get("kinds", [kind]) and not is_left_out


def request_fields(schemas: Schemas) -> list[RequestField]:
    properties = schemas.files[REQUEST]["properties"]
    return [RequestField(name, schemas.resolved(field, REQUEST)[0]) for name, field in properties.items()]
