"""For each op that is lowered: how to build it in MIL, and what NumPy says that it gives."""

from dataclasses import dataclass
from itertools import product

import numpy as np

random = np.random.default_rng(0)


def normal(*shape):
    return random.standard_normal(shape).astype(np.float32)


# Every case may use these model inputs.
INPUTS = {"x": normal(2, 4, 7), "y": normal(2, 4, 7), "positive": np.abs(normal(2, 4, 7)) + np.float32(0.5)}
X, Y, POSITIVE = INPUTS.values()


@dataclass(frozen=True)
class Input:
    name: str


x, y, positive = map(Input, INPUTS)


@dataclass
class Case:
    op: str
    arguments: dict
    # One array for each of the op's outputs.
    expected: list


def case(op, expected, /, **arguments):
    return Case(op, arguments, expected if isinstance(expected, list) else [expected])


def sigmoid(values):
    return 1 / (1 + np.exp(-values))


def convolve(weight, bias=0, stride=1, dilation=1, pad=(0, 0), groups=1):
    padded = np.pad(X, [(0, 0), (0, 0), pad])
    reach = (weight.shape[2] - 1) * dilation + 1
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, axis=2)[:, :, ::stride, ::dilation]
    parts = zip(np.split(windows, groups, axis=1), np.split(weight, groups), strict=True)
    return np.concatenate([np.einsum("bctk,ock->bot", *part) for part in parts], axis=1) + np.reshape(
        bias, (-1, 1)
    )


def run_lstm(steps, hidden, cell, weight_ih, weight_hh, bias):
    sequence = []
    for step in steps:
        entry, forget, output, candidate = np.split(
            step @ weight_ih.T + hidden @ weight_hh.T + bias, 4, axis=1
        )
        cell = sigmoid(forget) * cell + sigmoid(entry) * np.tanh(candidate)
        hidden = sigmoid(output) * np.tanh(cell)
        sequence.append(hidden)
    return [np.stack(sequence), hidden, cell]


def elementwise_cases():
    yield case("abs", np.abs(X), x=x)
    yield case("add", X + Y, x=x, y=y)
    yield case("add", X + np.arange(7), x=x, y=np.arange(7, dtype=np.float32))
    yield case("cast", np.trunc(X), x=x, dtype="int32")
    yield case("clip", np.clip(X, -0.5, 0.25), x=x, alpha=-0.5, beta=0.25)
    yield case("exp", np.exp(X), x=x)
    yield case("identity", X, x=x)
    yield case("log", np.log(POSITIVE + 0.25), x=positive, epsilon=0.25)
    yield case("maximum", np.maximum(X, Y), x=x, y=y)
    yield case("minimum", np.minimum(X, Y), x=x, y=y)
    yield case("mul", X * Y, x=x, y=y)
    yield case("pow", POSITIVE**Y, x=positive, y=y)
    yield case("real_div", X / POSITIVE, x=x, y=positive)
    yield case("relu", np.maximum(X, 0), x=x)
    yield case("sigmoid", sigmoid(X), x=x)
    yield case("sqrt", np.sqrt(POSITIVE), x=positive)
    yield case("sub", X - Y, x=x, y=y)
    yield case("tanh", np.tanh(X), x=x)


def layer_cases():
    weight, bias, grouped = normal(6, 4, 2), normal(6), normal(6, 2, 3)
    yield case("conv", convolve(weight, bias), x=x, weight=weight, bias=bias)
    yield case("conv", convolve(grouped, stride=2, groups=2), x=x, weight=grouped, strides=[2], groups=2)
    yield case("conv", convolve(weight, pad=(2, 1)), x=x, weight=weight, pad_type="custom", pad=[2, 1])
    for pad_type, dilation, pad in [
        ("same", 1, (0, 1)),
        ("same_lower", 1, (1, 0)),
        ("same", 3, (1, 2)),
        ("same_lower", 3, (2, 1)),
    ]:
        expected = convolve(weight, dilation=dilation, pad=pad)
        yield case("conv", expected, x=x, weight=weight, pad_type=pad_type, dilations=[dilation])

    matrix = normal(6, 7)
    yield case("linear", X @ matrix.T + bias, x=x, weight=matrix, bias=bias)

    mean, variance, gamma, beta = normal(4), np.abs(normal(4)), normal(4), normal(4)
    normalised = (X - mean[:, None]) / np.sqrt(variance[:, None] + 0.01)
    statistics = {"x": x, "mean": mean, "variance": variance, "epsilon": 0.01}
    yield case("batch_norm", normalised, **statistics)
    yield case(
        "batch_norm", normalised * gamma[:, None] + beta[:, None], **statistics, gamma=gamma, beta=beta
    )


def layout_cases():
    yield case("concat", np.concatenate([X, Y], -1), values=[x, y], axis=-1)
    yield case("concat", np.stack([X, Y], 2).reshape(2, 8, 7), values=[x, y], axis=1, interleave=True)
    yield case("expand_dims", X[None, ..., None], x=x, axes=[0, -1])
    yield case("reshape", X.reshape(8, 7), x=x, shape=[-1, 7])
    yield case("reshape", X.reshape(2, 7, 4), x=x, shape=[0, 7, -1])
    yield case("squeeze", X[0, 0], x=X[:1, :1])
    yield case("squeeze", X[:1, 0], x=X[:1, :1], axes=[1])
    yield case("stack", np.stack([X, Y], 1), values=[x, y], axis=1)
    yield case("transpose", X.transpose(2, 0, 1), x=x, perm=[-1, 0, 1])


def slicing_cases():
    sides = [(0, 0), (1, 0), (2, 3)]
    yield case("pad", np.pad(X, sides, constant_values=1.5), x=x, pad=[1, 0, 2, 3], constant_val=1.5)
    yield case("pad", np.pad(X, sides, "reflect"), x=x, pad=[1, 0, 2, 3], mode="reflect")
    yield case("pad", np.pad(X, sides, "edge"), x=x, pad=[1, 0, 2, 3], mode="replicate")

    last = [False, False, True]
    yield case("slice_by_index", X[:1, 1:-1, 0:7:3], x=x, begin=[0, 1, 0], end=[1, -1, 7], stride=[1, 1, 3])
    yield case("slice_by_index", X[..., -1], x=x, begin=[0, 0, -1], end=[2, 4, 0], squeeze_mask=last)
    backwards = {"stride": [1, 1, -1], "begin_mask": last, "end_mask": last}
    yield case("slice_by_index", X[..., ::-1], x=x, begin=[0, 0, 0], end=[2, 4, 0], **backwards)


def reduction_cases():
    for name, keep in product(["max", "mean", "min", "sum"], [False, True]):
        expected = getattr(np, name)(X, axis=(0, 2), keepdims=keep)
        yield case(f"reduce_{name}", expected, x=x, axes=[0, -1], keep_dims=keep)
    yield case("reduce_sum", X.sum(keepdims=True), x=x, keep_dims=True)
    yield case("softmax", np.exp(X) / np.exp(X).sum(1, keepdims=True), x=x, axis=1)


def recurrent_cases():
    forward = {"weight_ih": normal(12, 7), "weight_hh": normal(12, 3), "bias": normal(12)}
    backward = {"weight_ih": normal(12, 7), "weight_hh": normal(12, 3), "bias": normal(12)}
    hidden, cell = normal(4, 6), normal(4, 6)
    state = {"initial_h": hidden[:, :3], "initial_c": cell[:, :3]}

    ahead = run_lstm(X, *state.values(), **forward)
    yield case("lstm", ahead, x=x, **state, **forward, output_sequence=True)
    yield case("lstm", [ahead[0][-1:], *ahead[1:]], x=x, **state, **forward)
    reverse = run_lstm(X[::-1], *state.values(), **forward)
    yield case("lstm", reverse, x=x, **state, **forward, output_sequence=True, direction="reverse")

    back = run_lstm(X[::-1], hidden[:, 3:], cell[:, 3:], **backward)
    back[0] = back[0][::-1]
    both = [np.concatenate(pair, axis=-1) for pair in zip(ahead, back, strict=True)]
    weights = forward | {f"{name}_back": value for name, value in backward.items()}
    yield case(
        "lstm",
        both,
        x=x,
        initial_h=hidden,
        initial_c=cell,
        **weights,
        output_sequence=True,
        direction="bidirectional",
    )


CASES = [
    *elementwise_cases(),
    *layer_cases(),
    *layout_cases(),
    *slicing_cases(),
    *reduction_cases(),
    *recurrent_cases(),
]
