"""Edits the description of a model's inputs, outputs and functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from coremltools.converters.mil.mil import Var, types
from coremltools.proto.FeatureTypes_pb2 import ArrayFeatureType

from .package import Package

ARRAY_TYPES = {
    types.fp16: ArrayFeatureType.FLOAT16,
    types.fp32: ArrayFeatureType.FLOAT32,
    types.int32: ArrayFeatureType.INT32,
}


def describe_shape(feature: Any, shape: Sequence[int]) -> None:
    kind = feature.type.WhichOneof("Type")
    if kind == "imageType":
        feature.type.imageType.height, feature.type.imageType.width = map(int, shape[-2:])
        feature.type.imageType.ClearField("SizeFlexibility")
    elif kind in ("multiArrayType", "stateType") and shape:
        array = feature.type.multiArrayType if kind == "multiArrayType" else feature.type.stateType.arrayType
        array.shape[:] = map(int, shape)
        array.ClearField("ShapeFlexibility")


def describe_only(features: Any, values: Sequence[Var]) -> None:
    """Keeps the descriptions of these values, and adds one for each that had none."""
    names = {var.name for var in values}
    for index in reversed(range(len(features))):
        if features[index].name not in names:
            del features[index]
    known = {feature.name for feature in features}
    for var in values:
        if var.name not in known:
            feature = features.add(name=var.name)
            feature.type.multiArrayType.dataType = ARRAY_TYPES[var.dtype]
            describe_shape(feature, var.shape)


def split_into_functions(package: Package, sources: Mapping[str, str]) -> None:
    """Describes each new function as its source is described."""
    description = package.spec.description
    if not description.functions:
        description.functions.add(
            name="main", input=description.input, output=description.output, state=description.state
        )
        description.defaultFunctionName = "main"
        for name in ("input", "output", "state"):
            description.ClearField(name)
    for name, source in sources.items():
        if name != source:
            added = description.functions.add()
            added.CopyFrom(package.interface_of(source))
            added.name = name
