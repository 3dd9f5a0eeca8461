"""The tables as the Python client and the dashboard have them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .request_fields import PLAIN_TYPES, RequestField

NOTICE = "Written by `./dev docs` from the daemon's tables and schemas. Do not edit it."
LONGEST_LITERAL = 88
KINDS_WITH_A_CALL = ("profile", "compare", "fallback", "check", "fix")


def one_a_line(values: Iterable[str]) -> str:
    return "\n" + "".join(f"    {json.dumps(value)},\n" for value in values)


def annotation_of(field: RequestField) -> str:
    if "enum" in field.schema:
        literal = f"Literal{json.dumps(field.schema['enum'])}"
        # A longer list would not fit on its line, and the daemon names the choices in its refusal.
        return literal if len(literal) <= LONGEST_LITERAL else "str"
    return PLAIN_TYPES[field.schema["type"]]


def python_tables(tables: Mapping[str, Any], fields: list[RequestField]) -> str:
    text = (
        f'"""{NOTICE}"""\n\nfrom __future__ import annotations\n\nfrom typing import Literal, TypedDict\n\n'
    )
    for constant, is_folder in (("FOLDER_FORMATS", True), ("FILE_FORMATS", False)):
        endings = [f".{name}" for name, one in tables["formats"].items() if one["is_folder"] == is_folder]
        text += f"{constant} = ({one_a_line(endings)})\n"
    text += f"WRAPPER_FORMATS = {json.dumps(tables['wrapper_formats'])}\n"
    markers = {file: f".{name}" for file, name in tables["marker_files"].items()}
    text += f"MARKER_FILES = {json.dumps(markers)}\n"
    text += f"RUNTIME_TITLES = {json.dumps(tables['runtime_titles'])}\n"
    text += "FOREIGN_FORMATS = {\n"
    for ending, (kind, advice) in tables["foreign_formats"].items():
        text += f"    {json.dumps(ending)}: (\n"
        text += f"        {json.dumps(kind)},\n        {json.dumps(advice)},\n    ),\n"
    text += "}\n"
    text += f"Metric = Literal[{one_a_line(tables['metrics'])}]\n"
    for kind in KINDS_WITH_A_CALL:
        text += f"\n\nclass {kind.title()}Fields(TypedDict, total=False):\n"
        offered = [field for field in fields if field.is_plain and field.is_offered("python", kind)]
        text += "".join(f"    {field.name}: {annotation_of(field)} | None\n" for field in offered)
    return text


def dashboard_tables(tables: Mapping[str, Any]) -> str:
    metrics = "".join(
        f"  {name}: {{ title: {json.dumps(one['title'])}, unit: {json.dumps(one['unit'])} }},\n"
        for name, one in tables["metrics"].items()
    )
    return (
        f"// {NOTICE}\n\n"
        f"export const JOB_KINDS = {json.dumps(tables['job_kinds'])};\n\n"
        f"export const MODEL_ENDINGS = {json.dumps([f'.{name}' for name in tables['formats']])};\n\n"
        f"export const WRAPPER_ENDINGS = {json.dumps(tables['wrapper_formats'])};\n\n"
        f"export const METRIC_TABLE = {{\n{metrics}}} as const;\n"
    )
