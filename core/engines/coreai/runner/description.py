"""Describes an asset in the form of schemas/model.json."""

import json
import math
import re
from collections import Counter
from pathlib import Path
from typing import Any

from coreai.authoring import AIModelAsset

from .program import Program

Document = dict[str, Any]

FLOATS = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"}
COMPRESSIONS = {
    "blockwise_shift_scale": "quantized",
    "dequantize": "quantized",
    "lut_to_dense": "palettized",
    "lut_to_sparse_with_bitmask": "palettized",
    "sparse_with_bitmask_to_dense": "sparse",
}
UNKNOWN_SIZE = -1


def feature_of(name: str, text: str) -> Document:
    """Reads Apple's wording of a type, which gives an array's element type and then its sizes."""
    array = re.fullmatch(r"NDArray \((\w+)(?:, (.+))?\)", text)
    if not array:
        return {"name": name, "kind": "other", "dtype": text}
    sizes = re.findall(r"\d+|\?", array[2] or "")
    shape = [UNKNOWN_SIZE if size == "?" else int(size) for size in sizes]
    return {"name": name, "kind": "tensor", "dtype": array[1].lower(), "shape": shape}


def state_of(name: str, tensor: Any) -> Document:
    element = str(tensor.element_type)
    dtype = FLOATS.get(element) or element.replace("si", "int").replace("ui", "uint")
    shape = [max(size, UNKNOWN_SIZE) for size in tensor.shape]
    return {"name": name, "kind": "tensor", "dtype": "bool" if element == "i1" else dtype, "shape": shape}


def precision_of(types: set[str]) -> str | None:
    return "mixed" if len(types) > 1 else next(iter(types), None)


def add_program(description: Document, signatures: list[Document], program: Program) -> None:
    ops = [op for signature in signatures for op in program.ops_of(signature["name"])]
    for signature in signatures:
        signature["states"] = [state_of(*state) for state in program.states_of(signature["name"])]
    # A float16 model casts to and from its float32 interface, which does not make it mixed.
    computed = {FLOATS[one] for op in ops if op.type != "cast" for one in op.result_types if one in FLOATS}
    weights = [
        (math.prod(tensor.shape), bits)
        for tensor in program.constants()
        if (bits := getattr(getattr(tensor, "element_type", None), "width", None))
    ]
    description |= {
        "op_counts": Counter(op.type for op in ops),
        "precision": precision_of(computed),
        "compression": sorted({COMPRESSIONS[op.type] for op in ops if op.type in COMPRESSIONS}),
        "weight_bytes": sum(count * bits for count, bits in weights) // 8,
    }


def add_statistics(description: Document, file: Path) -> None:
    """A compiled asset's own program only calls its delegates, so the compiler's counts stand in."""
    statistics = json.loads(file.read_text()) if file.is_file() else {}
    counts = {row["name"]: row["count"] for row in statistics.get("operationDistribution", [])}
    counts.pop("constant", None)
    types = {name.lower() for name in statistics.get("computeTypes", [])}
    description |= {"op_counts": counts, "precision": precision_of(types & set(FLOATS.values()))}


def describe(path: str) -> Document:
    asset = AIModelAsset.load(path)
    summary = asset.summary(include_statistics=False)
    if summary is None or not summary.function_names:
        raise ValueError("It has no function that this version of Core AI can read.")
    signatures = [
        {
            "name": name,
            "inputs": [feature_of(*one) for one in summary.function_inputs(name)],
            "outputs": [feature_of(*one) for one in summary.function_outputs(name)],
            "states": [],
        }
        for name in summary.function_names
    ]
    notes = asset.metadata
    metadata = {
        "author": notes.author,
        "license": notes.license,
        "description": notes.model_description,
        "source": notes._producer,
    }
    description: Document = {"metadata": {key: text for key, text in metadata.items() if text}}
    if path.endswith(".aimodel"):
        add_program(description, signatures, Program(asset))
    else:
        add_statistics(description, Path(path, "stats.json"))
    usual = next((one for one in signatures if one["name"] == "main"), signatures[0])
    description |= {part: usual[part] for part in ("inputs", "outputs", "states")}
    if [one["name"] for one in signatures] != ["main"]:
        description |= {"default_function": usual["name"], "functions": signatures}
    return description
