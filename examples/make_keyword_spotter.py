"""Makes keyword-spotter.mlpackage, the model that `./dev demo` profiles.

It has the layout of a small wake-word model: convolutions over one second of mel frames feed an LSTM.
Its weights are random, so it is good for timing and recognises nothing.

    pip install coremltools && python examples/make_keyword_spotter.py

It also writes the two variants of the demo's history: one that hears two seconds, and one with the LSTM
spelled out as convolutions.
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

Weights = NDArray[np.float32]


def built_in_lstm(steps: Var, weight_ih: Weights, weight_hh: Weights, bias: Weights) -> Var:
    empty_state = np.zeros((1, HIDDEN_SIZE), np.float32)
    _, last_state, _ = Builder.lstm(
        x=steps,
        initial_h=empty_state,
        initial_c=empty_state,
        weight_ih=weight_ih,
        weight_hh=weight_hh,
        bias=bias,
        name="lstm",
    )
    return last_state


def unrolled_lstm(steps: Var, weight_ih: Weights, weight_hh: Weights, bias: Weights) -> Var:
    # What the inputs add to the gates does not depend on the state, so one op computes it for every step.
    from_inputs = Builder.linear(x=Builder.squeeze(x=steps, axes=[1]), weight=weight_ih, bias=bias)
    from_inputs = Builder.expand_dims(x=from_inputs, axes=[2, 3])
    # Core ML leaves a linear layer with one row on the CPU, so the state goes through a 1x1 convolution.
    recurrent_weight = Builder.const(val=weight_hh[:, :, None, None])
    hidden = cell = np.zeros((1, HIDDEN_SIZE, 1, 1), np.float32)
    for from_input in Builder.split(x=from_inputs, num_splits=steps.shape[0], axis=0):
        gates = Builder.add(x=from_input, y=Builder.conv(x=hidden, weight=recurrent_weight))
        entry, forget, output, candidate = Builder.split(x=gates, num_splits=LSTM_GATES, axis=1)
        kept = Builder.mul(x=Builder.sigmoid(x=forget), y=cell)
        cell = Builder.add(x=kept, y=Builder.mul(x=Builder.sigmoid(x=entry), y=Builder.tanh(x=candidate)))
        hidden = Builder.mul(x=Builder.sigmoid(x=output), y=Builder.tanh(x=cell))
    return Builder.squeeze(x=hidden, axes=[2, 3])


def keyword_spotter(mel: Var, is_unrolled: bool) -> Var:
    random = np.random.default_rng(0)

    def weights(*shape: int) -> Weights:
        # Scaled by the number of inputs, which keeps every layer's values in the range of float16.
        return np.asarray(random.standard_normal(shape) / np.sqrt(np.prod(shape[1:])), np.float32)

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

    last_state = (unrolled_lstm if is_unrolled else built_in_lstm)(
        Builder.transpose(x=features, perm=[2, 0, 1], name="time_first"),
        weights(LSTM_GATES * HIDDEN_SIZE, CHANNELS[-1]),
        weights(LSTM_GATES * HIDDEN_SIZE, HIDDEN_SIZE),
        weights(LSTM_GATES * HIDDEN_SIZE),
    )
    scores = Builder.linear(x=last_state, weight=weights(KEYWORDS, HIDDEN_SIZE), name="scores")
    return Builder.softmax(x=scores, name="probabilities")


def save(path: Path, frames: int = FRAMES, is_unrolled: bool = False) -> None:
    program = Builder.program(
        input_specs=[Builder.TensorSpec(shape=(1, MEL_BANDS, frames))], opset_version=ct.target.macOS14
    )(lambda mel: keyword_spotter(mel, is_unrolled))
    model = ct.convert(program, minimum_deployment_target=ct.target.macOS14, skip_model_load=True)
    model.author = "aneprof"
    model.license = "MIT"
    model.short_description = "Convolutions feeding an LSTM, with random weights."
    model.save(str(path))


def main() -> None:
    examples = Path(__file__).parent
    save(examples / "keyword-spotter.mlpackage")
    save(examples / "variants/two-seconds.mlpackage", frames=2 * FRAMES)
    save(examples / "variants/unrolled.mlpackage", is_unrolled=True)


if __name__ == "__main__":
    main()
