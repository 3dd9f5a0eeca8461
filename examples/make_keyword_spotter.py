"""Makes keyword-spotter.mlpackage, the model that `./dev demo` profiles.

It has the layout of a small wake-word model: convolutions over one second of mel frames feed an LSTM.
Its weights are random, so it is good for timing and recognises nothing.

    pip install coremltools && python examples/make_keyword_spotter.py
"""

from itertools import pairwise
from pathlib import Path

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import Var
from numpy.typing import NDArray

MEL_BANDS = 40
FRAMES = 100
CHANNELS = (MEL_BANDS, 64, 96, 96)
KERNEL_SIZE = 5
HIDDEN_SIZE = 96
LSTM_GATES = 4
KEYWORDS = 12

random = np.random.default_rng(0)


def weights(*shape: int) -> NDArray[np.float32]:
    # Scaled by the number of inputs, which keeps every layer's values in the range of float16.
    return np.asarray(random.standard_normal(shape) / np.sqrt(np.prod(shape[1:])), np.float32)


def keyword_spotter(mel: Var) -> Var:
    features = mel
    for layer, (inputs, outputs) in enumerate(pairwise(CHANNELS), start=1):
        features = Builder.conv(
            x=features,
            weight=weights(outputs, inputs, KERNEL_SIZE),
            bias=weights(outputs),
            strides=[2 if layer == 1 else 1],
            pad_type="same",
            name=f"conv_{layer}",
        )
        features = Builder.relu(x=features, name=f"relu_{layer}")

    empty_state = np.zeros((1, HIDDEN_SIZE), np.float32)
    _, last_state, _ = Builder.lstm(
        x=Builder.transpose(x=features, perm=[2, 0, 1], name="time_first"),
        initial_h=empty_state,
        initial_c=empty_state,
        weight_ih=weights(LSTM_GATES * HIDDEN_SIZE, CHANNELS[-1]),
        weight_hh=weights(LSTM_GATES * HIDDEN_SIZE, HIDDEN_SIZE),
        bias=weights(LSTM_GATES * HIDDEN_SIZE),
        name="lstm",
    )
    scores = Builder.linear(x=last_state, weight=weights(KEYWORDS, HIDDEN_SIZE), name="scores")
    return Builder.softmax(x=scores, name="probabilities")


def main() -> None:
    program = Builder.program(
        input_specs=[Builder.TensorSpec(shape=(1, MEL_BANDS, FRAMES))], opset_version=ct.target.macOS14
    )(keyword_spotter)
    model = ct.convert(program, minimum_deployment_target=ct.target.macOS14, skip_model_load=True)
    model.author = "aneprof"
    model.license = "MIT"
    model.short_description = "Convolutions feeding an LSTM, with random weights."
    model.save(str(Path(__file__).with_name("keyword-spotter.mlpackage")))


if __name__ == "__main__":
    main()
