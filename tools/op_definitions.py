"""Rewrites the table of ops that `aneprof check` validates against, from the installed coremltools."""

import json
from pathlib import Path
from typing import Any

from coremltools import target
from coremltools.converters.mil.mil import input_type, types
from coremltools.converters.mil.mil.ops.registry import SSAOpRegistry

TABLE = Path(__file__).resolve().parents[1] / "core/check/load/op_definitions.json"
OPSETS = {15: target.iOS15, 16: target.iOS16, 17: target.iOS17, 18: target.iOS18}


def type_names(domain: tuple[Any, ...]) -> list[str]:
    names = (types.builtin_to_string(builtin) for builtin in domain)
    return sorted({"string" if name == "str" else name.replace("fp", "float") for name in names})


def describe_parameter(op: Any, name: str, spec: Any) -> dict[str, Any]:
    parameter: dict[str, Any] = {"name": name}
    if isinstance(spec, input_type.TensorInputType):
        group = spec.type_domain_id
        parameter["types"] = type_names(op.type_domains[group] if group else spec.type_domain)
        if group:
            parameter["type_group"] = group
    if spec.const:
        parameter["is_constant"] = True
    if spec.optional:
        parameter["is_optional"] = True
    return parameter


def describe_parameters(op: Any) -> list[dict[str, Any]]:
    # Internal inputs, such as the Python functions that build a block, are never written to a model.
    return [
        describe_parameter(op, name, spec)
        for name, spec in op.input_spec.input_types.items()
        if not isinstance(spec, input_type.InternalInputType)
    ]


def definitions() -> list[dict[str, Any]]:
    """Gives an entry for each op, and another for each later opset that changed its parameters."""
    entries: list[dict[str, Any]] = []
    for name, versions in sorted(SSAOpRegistry.core_ops.items()):
        previous = None
        for ios, opset in OPSETS.items():
            if opset in versions and (parameters := describe_parameters(versions[opset])) != previous:
                entries.append({"type": name, "since_ios": ios, "parameters": parameters})
                previous = parameters
    return entries


def table_text() -> str:
    return "[\n" + ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in definitions()) + "\n]\n"


if __name__ == "__main__":
    TABLE.write_text(table_text())
