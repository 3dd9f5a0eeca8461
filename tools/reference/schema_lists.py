"""The parts of the schemas that repeat a table, or the notes on a request's fields."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .json_editing import JsonText
from .request_fields import REQUEST, RequestField

# A suite's settings serve both for recording and for comparing.
KINDS_OF_A_SUITE = ("profile", "compare")
KINDS_WITH_A_TOOL = ("profile", "compare", "fallback", "check", "fix")
MODEL_GATES = ["outputs", "placement", "check", "interface"]
OTHER_ACCEPTABLE_GATES = ["accuracy", "base"]


def floor_text(metric: Mapping[str, Any]) -> str:
    percent, absolute = metric["floor_percent"], metric["floor_absolute"]
    in_its_unit = {
        "ms": f"{absolute:g} ms",
        "bytes": f"{absolute / 1e6:g} MB",
        "percent": f"{absolute:g} point" + ("" if absolute == 1 else "s"),
    }
    parts = [
        text for text, value in ((f"{percent:g}%", percent), (in_its_unit[metric["unit"]], absolute)) if value
    ]
    return f"By default {' and '.join(parts) or 'any change'}."


def with_fields(properties: dict[str, Any], offered: dict[str, Any]) -> dict[str, Any]:
    """A hand-written entry stays. One that only refers to a field stays while that is offered."""
    kept = {
        name: schema
        for name, schema in properties.items()
        if name in offered or schema.get("$ref") != f"{REQUEST}#/properties/{name}"
    }
    return kept | {name: schema for name, schema in offered.items() if name not in kept}


def write_metrics(files: Mapping[str, JsonText], metrics: Mapping[str, Any], budgets: list[str]) -> None:
    common, request, imported = files["common.json"], files[REQUEST], files["imported-result.json"]
    comparable = [name for name, metric in metrics.items() if metric["can_be_compared"]]
    earlier = common.get("$defs/metric/enum")
    common.set("$defs/metric/enum", list(metrics))
    common.set("$defs/acceptable_gate/enum", comparable + MODEL_GATES + budgets + OTHER_ACCEPTABLE_GATES)
    request.set("properties/gates/items/enum", comparable + MODEL_GATES)
    request.set("properties/gates/maxItems", len(comparable + MODEL_GATES))
    floors = {name: {"description": floor_text(metrics[name]), "$ref": "floor.json"} for name in comparable}
    request.set("properties/floors/properties", floors)
    columns = {
        name: one
        for name, one in imported.get("properties").items()
        if name in metrics or name not in earlier
    }
    for name, metric in metrics.items():
        kind = "integer" if metric["unit"] == "bytes" else "number"
        columns.setdefault(
            name, {"description": f"{metric['title']}.", "type": kind, "minimum": 0, "maximum": 10**15}
        )
    imported.set("properties", columns)


def write_fields(files: Mapping[str, JsonText], fields: list[RequestField]) -> None:
    keys = {
        field.name: {"description": f"Sets `{field.name}` in the benchmark's job.", "$ref": field.reference}
        for field in fields
        if any(field.is_offered("suite", kind) for kind in KINDS_OF_A_SUITE)
    }
    suite, tools = files["suite.json"], files["mcp-tools.json"]
    suite.set("$defs/benchmark/properties", with_fields(suite.get("$defs/benchmark/properties"), keys))
    for kind in KINDS_WITH_A_TOOL:
        arguments = {
            field.name: {"description": field.schema["description"], "$ref": field.reference}
            for field in fields
            if field.is_plain and field.is_offered("mcp", kind)
        }
        pointer = f"properties/{kind}/properties"
        tools.set(pointer, with_fields(tools.get(pointer), arguments))


def schema_files(folder: Path, tables: Mapping[str, Any], fields: list[RequestField]) -> dict[Path, str]:
    names = ("common.json", "imported-result.json", REQUEST, "mcp-tools.json", "model.json", "suite.json")
    files = {name: JsonText((folder / name).read_text()) for name in names}
    files["common.json"].set("$defs/job_kind/enum", tables["job_kinds"])
    files["model.json"].set("properties/format/enum", list(tables["formats"]))
    endings = ", ".join(f".{name}" for name in tables["formats"])
    files["mcp-tools.json"].set(
        "$defs/model/description",
        f"A model ({endings}) or archive on your machine, best by its absolute path, "
        "or a stored model's sha256: id.",
    )
    write_metrics(files, tables["metrics"], tables["budgets"])
    write_fields(files, fields)
    return {folder / name: file.text for name, file in files.items()}
