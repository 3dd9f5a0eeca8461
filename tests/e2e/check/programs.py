"""Writes ML Programs from protobuf messages, which is quick and allows what coremltools refuses.

Nothing is inferred. An op's result has the shape and the type of its first argument, unless they are given.
"""

import json
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np
from coremltools.proto import FeatureTypes_pb2, MIL_pb2, Model_pb2

# This names the op that a finding should blame.
SUSPECT = "suspect"
SPECIFICATION_VERSIONS = {15: 6, 16: 7, 17: 8, 18: 9}
ARRAY_TYPES = {"float16": "FLOAT16", "float32": "FLOAT32", "float64": "DOUBLE", "int32": "INT32"}
LISTED_TYPES = {"bool": "bools", "float32": "floats", "int32": "ints", "string": "strings"}


@dataclass
class Value:
    """A size of None is flexible."""

    name: str
    shape: tuple
    dtype: str


@dataclass
class Range:
    """An upper bound of -1 is no bound."""

    lower: int
    upper: int
    default: int


@dataclass
class Blob:
    """Float16 values that the graph expects in the weight file."""

    shape: tuple
    offset: int = 64


@dataclass
class Model:
    spec: Model_pb2.Model
    suspect: str | None = None
    weights: bytes = field(default=b"", repr=False)

    @property
    def description(self):
        return self.spec.description

    def save(self, path):
        folder = path / "Data/com.apple.CoreML"
        folder.mkdir(parents=True)
        (folder / "model.mlmodel").write_bytes(self.spec.SerializeToString())
        if self.weights:
            (folder / "weights").mkdir()
            (folder / "weights/weight.bin").write_bytes(self.weights)
        items = {"root": {"name": "model.mlmodel", "path": "com.apple.CoreML/model.mlmodel"}}
        manifest = {"fileFormatVersion": "1.0.0", "itemInfoEntries": items, "rootModelIdentifier": "root"}
        (path / "Manifest.json").write_text(json.dumps(manifest))
        return path


def ones(*shape, dtype="float16"):
    return np.ones(shape, dtype)


def type_of(shape, dtype):
    sizes = [{"unknown": {}} if size is None else {"constant": {"size": size}} for size in shape]
    return {"tensorType": {"dataType": dtype.upper(), "rank": len(shape), "dimensions": sizes}}


def literal_of(given):
    """Python's floats become float16, and its integers int32. Returns the message, the shape and the type."""
    if isinstance(given, Blob):
        place = {"fileName": "@model_path/weights/weight.bin", "offset": given.offset}
        return {"type": type_of(given.shape, "float16"), "blobFileValue": place}, given.shape, "float16"
    array = np.asarray(given)
    array = array.astype({"float64": "float16", "int64": "int32"}.get(array.dtype.name, array.dtype))
    dtype = "string" if array.dtype.kind == "U" else array.dtype.name
    if dtype in LISTED_TYPES:
        tensor = {LISTED_TYPES[dtype]: {"values": array.ravel().tolist()}}
    else:
        tensor = {"bytes": {"values": array.tobytes()}}
    return {"type": type_of(array.shape, dtype), "immediateValue": {"tensor": tensor}}, array.shape, dtype


def declaration_of(value):
    return {"name": value.name, "type": type_of(value.shape, value.dtype)}


def array_of(shape, dtype):
    array = FeatureTypes_pb2.ArrayFeatureType(dataType=ARRAY_TYPES[dtype])
    if None not in shape:
        array.shape.extend(size.default if isinstance(size, Range) else size for size in shape)
    if any(isinstance(size, Range) for size in shape):
        for size in shape:
            lower, upper = (size.lower, size.upper) if isinstance(size, Range) else (size, size)
            array.shapeRange.sizeRanges.add(lowerBound=lower, upperBound=upper)
    return array


def feature_of(name, shape, dtype):
    return {"name": name, "type": {"multiArrayType": array_of(shape, dtype)}}


class Program:
    """Any op is a method, as in `program.relu(x=x)`."""

    def __init__(self, ios=18):
        self.spec = Model_pb2.Model(specificationVersion=SPECIFICATION_VERSIONS[ios])
        self.spec.mlProgram.version = 1
        self.function = self.spec.mlProgram.functions["main"]
        self.function.opset = f"CoreML{SPECIFICATION_VERSIONS[ios] - 1}"
        self.body = self.function.block_specializations[self.function.opset]
        self.numbers = count()
        self.suspect_name = None

    def __getattr__(self, op_type):
        return partial(self.op, op_type)

    def input(self, *shape, name="x", dtype="float16"):
        self.spec.description.input.add(**feature_of(name, shape, dtype))
        value = Value(name, tuple(None if isinstance(size, Range) else size for size in shape), dtype)
        self.function.inputs.add(**declaration_of(value))
        return value

    def enumerated_input(self, *shapes, name="x"):
        sizes = [one[0] if len(set(one)) == 1 else None for one in zip(*shapes, strict=True)]
        value = self.input(*sizes, name=name)
        array = self.spec.description.input[-1].type.multiArrayType
        array.shape[:] = shapes[0]
        for shape in shapes:
            array.enumeratedShapes.shapes.add(shape=shape)
        return value

    def state(self, *shape, dtype="float16"):
        self.spec.description.state.add(
            name="cache", type={"stateType": {"arrayType": array_of(shape, dtype)}}
        )
        self.function.inputs.add(name="cache", type={"stateType": {"wrappedType": type_of(shape, dtype)}})
        return Value("cache", shape, dtype)

    def const(self, given):
        literal, shape, dtype = literal_of(given)
        value = Value(f"const_{next(self.numbers)}", shape, dtype)
        self.body.operations.add(type="const", outputs=[declaration_of(value)], attributes={"val": literal})
        return value

    def op(self, op_type, gives=None, of=None, /, *, name=None, blocks=(), results=None, **arguments):
        """The result has the shape `gives` and the type `of`. An op with none or several lists its `results`.

        A tuple holds the several arguments of one parameter, and an argument of None is left out.
        """
        name = name or f"{op_type}_{next(self.numbers)}"
        operation = MIL_pb2.Operation(type=op_type, blocks=blocks)
        forms = []
        for parameter, given in arguments.items():
            for one in given if isinstance(given, tuple) else [] if given is None else [given]:
                forms.append(self.bind(operation, parameter, one))
        if results is None:
            results = [(forms[0][0] if gives is None else gives, of or forms[0][1])]
        values = [Value(f"{name}_{index}" if index else name, *form) for index, form in enumerate(results)]
        if name == SUSPECT:
            # A finding calls an op by its first result, or else by its type.
            self.suspect_name = name if values else op_type
        for value in values:
            operation.outputs.add(**declaration_of(value))
        operation.attributes["name"].CopyFrom(MIL_pb2.Value(**literal_of(name)[0]))
        self.body.operations.append(operation)
        return values[0] if len(values) == 1 else values

    def bind(self, operation, parameter, given):
        """Like coremltools, this puts constants inline only for compressed weights."""
        arguments = operation.inputs[parameter].arguments
        if operation.type.startswith("constexpr_") and not isinstance(given, Value):
            literal, shape, dtype = literal_of(given)
            arguments.add(value=literal)
            return shape, dtype
        value = given if isinstance(given, Value) else self.const(given)
        arguments.add(name=value.name)
        return value.shape, value.dtype

    def suspect(self, op_type, *form, **arguments):
        return self.op(op_type, *form, name=SUSPECT, **arguments)

    def block(self, build, *like):
        """Calls `build` with one input like each of the given values. It returns the block's results."""
        inputs = [Value(f"carried_{next(self.numbers)}", value.shape, value.dtype) for value in like]
        outer, self.body = self.body, MIL_pb2.Block(inputs=map(declaration_of, inputs))
        self.body.outputs.extend(value.name for value in build(*inputs))
        inner, self.body = self.body, outer
        return inner

    def cast(self, x, dtype, name=None):
        return self.op("cast", None, dtype, name=name, x=x, dtype=dtype.replace("float", "fp"))

    def dense(self, x, name=None):
        """The rules about the Neural Engine apply only to a program that has such work for it."""
        return self.op("linear", (*x.shape[:-1], 8), name=name, x=x, weight=ones(8, x.shape[-1]))

    def convolve(self, x, weight, gives, op_type="conv", name=SUSPECT, **arguments):
        axes = len(x.shape) - 2
        usual = {"strides": [1] * axes, "dilations": [1] * axes, "pad": [0, 0] * axes}
        usual |= {"pad_type": "valid", "groups": 1}
        return self.op(op_type, gives, name=name, x=x, weight=weight, **usual | arguments)

    def pool(self, op_type, x, gives, **arguments):
        axes = len(x.shape) - 2
        usual = {"kernel_sizes": [2] * axes, "strides": [2] * axes, "pad": [0, 0] * axes, "pad_type": "valid"}
        return self.suspect(op_type, gives, x=x, **usual | arguments)

    def giving(self, *outputs):
        for value in outputs:
            self.body.outputs.append(value.name)
            self.spec.description.output.add(**feature_of(value.name, value.shape, value.dtype))
        return Model(self.spec, self.suspect_name)


def suppression(boxes, classes, dtype):
    """A stage that takes `scores` and `boxes`."""
    inputs = [feature_of("scores", (boxes, classes), dtype), feature_of("boxes", (boxes, 4), dtype)]
    outputs = [feature_of(name, (None, None), dtype) for name in ("confidence", "coordinates")]
    settings = {
        "iouThreshold": 0.5,
        "confidenceInputFeatureName": "scores",
        "coordinatesInputFeatureName": "boxes",
        "confidenceOutputFeatureName": "confidence",
        "coordinatesOutputFeatureName": "coordinates",
    }
    description = {"input": inputs, "output": outputs}
    return Model(
        Model_pb2.Model(specificationVersion=9, description=description, nonMaximumSuppression=settings)
    )


def pipeline(*stages):
    description = {"input": stages[0].description.input, "output": stages[-1].description.output}
    models = [stage.spec for stage in stages]
    return Model(
        Model_pb2.Model(specificationVersion=9, description=description, pipeline={"models": models})
    )
