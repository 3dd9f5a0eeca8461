"""What the Core ML test double is told of a model. coremltools reads it, so none of it comes from aneprof."""

from functools import cache

FEATURE_TYPES = ["int64", "double", "string", "image", "multiArray", "dictionary", "sequence", "state"]
PIXEL_FORMATS = {10: b"L008", 20: b"BGRA", 30: b"BGRA", 40: b"L00h"}
CPU_ONLY_OPS = ("lstm", "while_loop", "cond")


def ranges_of(ranges):
    return [[sizes.lowerBound, sizes.upperBound] for sizes in ranges]


def array_card(array):
    shapes = [list(array.shape), *(list(one.shape) for one in array.enumeratedShapes.shapes)]
    ranges = {"ranges": ranges_of(array.shapeRange.sizeRanges)} if array.HasField("shapeRange") else {}
    return {"format": array.dataType, "shapes": shapes} | ranges


def image_card(image):
    shapes = [[size.height, size.width] for size in (image, *image.enumeratedSizes.sizes)]
    return {"format": int.from_bytes(PIXEL_FORMATS[image.colorSpace]), "shapes": shapes}


def feature_card(feature):
    def type_code(message, group):
        return FEATURE_TYPES.index(message.WhichOneof(group).removesuffix("Type").removesuffix("Key")) + 1

    kind = feature.type.WhichOneof("Type")
    details = {
        "multiArrayType": array_card,
        "imageType": image_card,
        "dictionaryType": lambda dictionary: {"format": type_code(dictionary, "KeyType")},
        "sequenceType": lambda sequence: {"format": type_code(sequence, "Type")},
    }.get(kind, lambda _: {})(getattr(feature.type, kind))
    return {
        "name": feature.name,
        "type": type_code(feature.type, "Type"),
        "optional": feature.type.isOptional,
    } | details


def signature_card(description):
    groups = {"inputs": description.input, "outputs": description.output, "states": description.state}
    return {name: [feature_card(feature) for feature in features] for name, features in groups.items()}


def operation_card(operation):
    card = {
        "type": "const" if operation.type == "const" else f"ios17.{operation.type}",
        "outputs": [output.name for output in operation.outputs],
        "blocks": [block_card(block) for block in operation.blocks],
    }
    if operation.type.startswith("const"):
        return card
    if operation.type in CPU_ONLY_OPS:
        return card | {
            "supported": ["cpu"],
            "weight": 0.5,
            "refusal": f'Unsupported MIL operation "{operation.type}"',
        }
    return card | {"supported": ["cpu", "gpu", "ane"], "weight": 0.01}


def block_card(block):
    return [operation_card(operation) for operation in block.operations]


def structure_card(spec):
    kind = spec.WhichOneof("Type")
    body = getattr(spec, kind)
    if kind == "mlProgram":
        return {
            "program": {
                name: block_card(function.block_specializations[function.opset])
                for name, function in body.functions.items()
            }
        }
    if kind.startswith("neuralNetwork"):
        return {
            "layers": [
                {"name": layer.name, "type": layer.WhichOneof("layer"), "supported": ["cpu", "gpu", "ane"]}
                for layer in body.layers
            ]
        }
    if kind.startswith("pipeline"):
        pipeline = body if kind == "pipeline" else body.pipeline
        return {
            "stages": [structure_card(stage) for stage in pipeline.models],
            "stage_names": list(pipeline.names),
        }
    return {}


def labels_card(spec):
    functions = spec.mlProgram.functions.values()
    for operation in (
        one for function in functions for one in function.block_specializations[function.opset].operations
    ):
        if operation.type == "classify":
            values = [
                item.immediateValue.tensor
                for item in operation.inputs["classes"].arguments[0].value.immediateValue.list.values
            ]
            return {
                "class_labels": [
                    label for value in values for label in (*value.strings.values, *value.longInts.values)
                ]
            }
    return {}


@cache
def model_card(path):
    import coremltools as ct

    spec = ct.utils.load_spec(str(path))
    functions = {function.name: signature_card(function) for function in spec.description.functions}
    return {
        "signatures": functions or {"main": signature_card(spec.description)},
        "function_names": list(functions),
        "default_function": spec.description.defaultFunctionName or "main",
        "structure": structure_card(spec),
    } | labels_card(spec)
