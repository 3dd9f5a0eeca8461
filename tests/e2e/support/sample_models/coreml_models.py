"""One small model of each kind that the coreml engine must handle, written by coremltools."""

from contextlib import contextmanager

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import get_new_symbol, types
from coremltools.proto import Model_pb2


def convert(body, *specs, **options):
    program = Builder.program(input_specs=list(specs), opset_version=ct.target.macOS15)(body)
    return ct.convert(program, minimum_deployment_target=ct.target.macOS15, skip_model_load=True, **options)


def save(model, path):
    model.save(str(path))
    return path


@contextmanager
def editing(package):
    """For what the converter will not write."""
    file = package / "Data/com.apple.CoreML/model.mlmodel"
    spec = Model_pb2.Model.FromString(file.read_bytes())
    yield spec.description
    file.write_bytes(spec.SerializeToString())


def relu(x):
    return Builder.relu(x=x, name="y")


def image(folder, layout="RGB"):
    color = ct.colorlayout(layout)
    shape = (1, 3 if layout in ("RGB", "BGR") else 1, 3, 5)
    model = convert(
        relu,
        Builder.TensorSpec(shape),
        inputs=[ct.ImageType("x", shape, color_layout=color)],
    )
    with editing(save(model, folder / "image.mlpackage")) as description:
        description.output[0].type.CopyFrom(description.input[0].type)
    return folder / "image.mlpackage"


def stateful(folder):
    def accumulate(x, total):
        updated = Builder.add(x=Builder.read_state(input=total), y=x, name="updated")
        return Builder.relu(x=Builder.coreml_update_state(state=total, value=updated), name="y")

    model = convert(
        accumulate, Builder.TensorSpec((1, 4), types.fp16), Builder.StateTensorSpec((1, 4), types.fp16)
    )
    return save(model, folder / "stateful.mlpackage")


def multifunction(folder):
    """It has no `main`, and its two functions have different inputs."""
    parts = {
        "prefill": convert(relu, Builder.TensorSpec((1, 8))),
        "decode": convert(lambda token: Builder.tanh(x=token, name="next"), Builder.TensorSpec((1, 1))),
    }
    descriptor = ct.utils.MultiFunctionDescriptor()
    for name, part in parts.items():
        descriptor.add_function(str(save(part, folder / f"{name}.mlpackage")), "main", name)
    descriptor.default_function_name = "prefill"
    ct.utils.save_multifunction(descriptor, str(folder / "multifunction.mlpackage"))
    return folder / "multifunction.mlpackage"


def flexible(path, shape):
    return save(
        convert(relu, Builder.TensorSpec((1, get_new_symbol())), inputs=[ct.TensorType("x", shape)]), path
    )


def enumerated(folder):
    return flexible(
        folder / "enumerated.mlpackage", ct.EnumeratedShapes([(1, 4), (1, 16), (1, 64)], default=(1, 16))
    )


def ranged(folder, upper_bound):
    """-1 means no bound."""
    path = flexible(folder / "ranged.mlpackage", (1, ct.RangeDim(2, 100, default=8)))
    with editing(path) as description:
        description.input[0].type.multiArrayType.shapeRange.sizeRanges[1].upperBound = upper_bound
    return path


def pipeline(folder):
    first = convert(relu, Builder.TensorSpec((1, 4), types.fp16))
    second = convert(lambda y: Builder.tanh(x=y, name="z"), Builder.TensorSpec((1, 4), types.fp16))
    return save(ct.utils.make_pipeline(first, second), folder / "pipeline.mlpackage")


def branching(folder):
    def choose(x, flag):
        is_set = Builder.cast(x=Builder.squeeze(x=flag), dtype="bool")
        return Builder.cond(
            pred=is_set,
            _true_fn=lambda: Builder.sin(x=x, name="inner_sin"),
            _false_fn=lambda: Builder.cos(x=x, name="inner_cos"),
            name="y",
        )

    return save(
        convert(choose, Builder.TensorSpec((1, 4)), Builder.TensorSpec((1,))), folder / "branching.mlpackage"
    )


def two_convolutions(folder):
    """A model like this has been seen never to finish loading for the Neural Engine."""

    def convolve(x):
        for _ in range(2):
            x = Builder.conv(x=x, weight=np.ones((22, 22, 12), np.float32), strides=[6])
        return x

    return save(convert(convolve, Builder.TensorSpec((1, 22, 18001))), folder / "convolutions.mlpackage")


def interface_only(folder, describe):
    """An identity model whose inputs and outputs `describe` adds, given a function that makes each."""
    spec = Model_pb2.Model(specificationVersion=9)
    spec.identity.SetInParent()
    describe(
        lambda name: spec.description.input.add(name=name).type,
        lambda name: spec.description.output.add(name=name).type,
    )
    (folder / "interface.mlmodel").write_bytes(spec.SerializeToString())
    return folder / "interface.mlmodel"


def classifier(folder, labels=("cat", "dog", "eel")):
    model = convert(
        lambda x: Builder.softmax(x=x),
        Builder.TensorSpec((1, 3)),
        classifier_config=ct.ClassifierConfig(list(labels)),
    )
    return save(model, folder / "classifier.mlpackage")


def detector(folder):
    """As YOLO is exported: a program that gives boxes and scores, then a stage that drops overlaps."""

    def split(x):
        return Builder.slice_by_size(x=x, begin=[0, 0], size=[-1, 4], name="boxes"), Builder.slice_by_size(
            x=x, begin=[0, 4], size=[-1, 2], name="scores"
        )

    network = convert(split, Builder.TensorSpec((12, 6)), compute_precision=ct.precision.FLOAT32)
    stage = Model_pb2.Model(specificationVersion=5)
    stage.description.input.extend(network.get_spec().description.output)
    for name in ("iouThreshold", "confidenceThreshold"):
        stage.description.input.add(name=name).type.doubleType.SetInParent()
    for name, width in {"coordinates": 4, "confidence": 2}.items():
        array = stage.description.output.add(name=name).type.multiArrayType
        array.dataType = array.FLOAT32
        array.shapeRange.sizeRanges.add(lowerBound=0, upperBound=-1)
        array.shapeRange.sizeRanges.add(lowerBound=width, upperBound=width)
    stage.nonMaximumSuppression.MergeFrom(
        type(stage.nonMaximumSuppression)(
            coordinatesInputFeatureName="boxes",
            confidenceInputFeatureName="scores",
            iouThresholdInputFeatureName="iouThreshold",
            confidenceThresholdInputFeatureName="confidenceThreshold",
            coordinatesOutputFeatureName="coordinates",
            confidenceOutputFeatureName="confidence",
            iouThreshold=0.25,
            confidenceThreshold=0.5,
            pickTop={"perClass": True},
        )
    )
    whole = Model_pb2.Model(specificationVersion=9)
    whole.pipeline.models.extend([network.get_spec(), stage])
    whole.description.input.extend([*network.get_spec().description.input, *stage.description.input[2:]])
    whole.description.output.extend(stage.description.output)
    return save(
        ct.models.MLModel(whole, weights_dir=network.weights_dir, skip_model_load=True),
        folder / "detector.mlpackage",
    )
