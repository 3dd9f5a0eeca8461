"""Makes ane-check.mlpackage, the model that is built into `aneprof doctor`.

It is what the Neural Engine does best: float16 3x3 convolutions of a fixed shape, with 64 channels. It has
2.4 GFLOP, since Core ML keeps small models on the CPU. Its layers share one weight to keep the file small.

    pip install coremltools && python examples/make_ane_check.py
"""

from pathlib import Path

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import Var, types

CHANNELS = 64
SIDE = 64
LAYERS = 8
KERNEL = (CHANNELS, CHANNELS, 3, 3)


def convolutions(image: Var) -> Var:
    # At this scale, values stay near their size through each convolution and its ReLU.
    values = np.random.default_rng(0).standard_normal(KERNEL) * np.sqrt(2 / np.prod(KERNEL[1:]))
    weight = Builder.const(val=values.astype(np.float16), name="weight")
    features = image
    for layer in range(1, LAYERS + 1):
        features = Builder.conv(x=features, weight=weight, pad_type="same", name=f"conv_{layer}")
        features = Builder.relu(x=features, name=f"relu_{layer}")
    return features


def main() -> None:
    image = Builder.TensorSpec(shape=(1, CHANNELS, SIDE, SIDE), dtype=types.fp16)
    program = Builder.program(input_specs=[image], opset_version=ct.target.macOS14)(convolutions)
    model = ct.convert(program, minimum_deployment_target=ct.target.macOS14, skip_model_load=True)
    model.author = "aneprof"
    model.license = "MIT"
    model.short_description = "Convolutions that belong on the Neural Engine, with random weights."
    model.save(str(Path(__file__).with_name("ane-check.mlpackage")))


if __name__ == "__main__":
    main()
