"""The manual's pages of routes and of fields."""

from collections.abc import Iterator

from .markdown import page, table
from .schemas import Field, Schemas

FIELDS_PAGE = "fields.md"


def type_text(field: Field, schemas: Schemas, page_name: str) -> str:
    if field.values:
        return ", ".join(f"`{value}`" for value in field.values)
    documents = schemas.documents()
    return " or ".join(f"[{name}]({page_name}#{name})" if name in documents else name for name in field.types)


def meaning_text(field: Field) -> str:
    return f"{field.meaning} By default `{field.default}`." if field.default else field.meaning


def route_parts(schemas: Schemas) -> Iterator[str]:
    for route in schemas.routes():
        facts = [route.summary.rstrip(".") + ".", f"Scope: `{route.scope}`." if route.scope else "No token."]
        for status, bodies in route.bodies.items():
            forms = [
                f"[{name}]({FIELDS_PAGE}#{name})" if name in schemas.documents() else f"`{media}`"
                for media, name in bodies.items()
            ]
            if forms and status != "default":
                facts.append(f"{status.capitalize()}: {', '.join(forms)}.")
        rows = [
            (
                f"`{one.path.split()[1]}`",
                one.path.split()[0],
                type_text(one, schemas, FIELDS_PAGE),
                meaning_text(one),
            )
            for one in route.parameters
        ]
        yield from (f"## `{route.method} {route.path}`", " ".join(facts))
        yield table(["Parameter", "In", "Type", "Meaning"], rows)


def routes_page(schemas: Schemas) -> str:
    opening = "[The HTTP API](api.md) says how they work together. "
    opening += f"Any refusal is a [problem]({FIELDS_PAGE}#problem)."
    return page("Routes", opening, route_parts(schemas))


def field_parts(schemas: Schemas) -> Iterator[str]:
    for name, schema in schemas.documents().items():
        whole, *fields = schemas.fields(schema, f"{name}.json")
        rows = [
            (
                f"**`{one.path}`**" if one.required else f"`{one.path}`",
                type_text(one, schemas, ""),
                meaning_text(one),
            )
            for one in fields
            if one.meaning or one.values or set(one.types) & set(schemas.documents())
        ]
        yield from (f"## {name}", whole.meaning, table(["Field", "Type", "Meaning"], rows))


def fields_page(schemas: Schemas) -> str:
    opening = (
        "Each document is served at `/v1/schemas/NAME`. A field in bold is there whenever its parent is."
    )
    return page("Fields", opening, field_parts(schemas))
