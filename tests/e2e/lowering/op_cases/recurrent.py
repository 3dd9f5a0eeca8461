"""The recurrent layers, against PyTorch's where it has the same, and else against a loop in NumPy."""

from itertools import product

import numpy as np
import torch

from .case import case, fed, normal, sigmoid, tensors

STEPS, BATCH, FEATURES, HIDDEN = 5, 2, 4, 3
ACTIVATIONS = {"sigmoid": sigmoid, "tanh": np.tanh, "relu": lambda values: np.maximum(values, 0)}


def torch_layer(kind, **options):
    layer = kind(FEATURES, HIDDEN, **options).requires_grad_(False)
    for parameter in layer.parameters():
        parameter.copy_(*tensors(normal(*parameter.shape)))
    return layer


def parameters_of(layer, gate_order, suffix=""):
    def reordered(name):
        gates = np.split(getattr(layer, f"{name}_l0{suffix}").numpy(), len(gate_order))
        return np.concatenate([gates[index] for index in gate_order])

    return [reordered(name) for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")]


def summed(layer, gate_order, suffix=""):
    weight_ih, weight_hh, bias_ih, bias_hh = parameters_of(layer, gate_order, suffix)
    return {"weight_ih": weight_ih, "weight_hh": weight_hh, "bias": bias_ih + bias_hh}


def simple_and_gated():
    x, hidden = normal(STEPS, BATCH, FEATURES), normal(1, BATCH, HIDDEN)
    for direction, whole_sequence in product(["forward", "reverse"], [False, True]):
        common = {
            "x": fed(x),
            "initial_h": fed(hidden[0]),
            "direction": direction,
            "output_sequence": whole_sequence,
        }

        def expected(
            layer, steps=x if direction == "forward" else x[::-1], first=0 if whole_sequence else -1
        ):
            sequence, last = layer(*tensors(steps, hidden))
            return [sequence[first:], last[0]]

        for activation in ("tanh", "relu"):
            layer = torch_layer(torch.nn.RNN, nonlinearity=activation)
            yield case("rnn", expected(layer), **common, **summed(layer, [0]), activation=activation)
        layer = torch_layer(torch.nn.GRU)
        weight_ih, weight_hh, bias_ih, bias_hh = parameters_of(layer, [0, 2, 1])
        weights = {"weight_ih": weight_ih, "weight_hh": weight_hh, "input_bias": bias_ih, "bias": bias_hh}
        yield case("gru", expected(layer), **common, **weights, reset_after=True)

    weights = summed(torch_layer(torch.nn.GRU), [0, 1, 2])
    state, sequence = hidden[0], []
    reset_weight, output_weight, update_weight = np.split(weights["weight_hh"], 3)
    for step in x:
        reset, output, update = np.split(step @ weights["weight_ih"].T + weights["bias"], 3, 1)
        reset, update = sigmoid(reset + state @ reset_weight.T), sigmoid(update + state @ update_weight.T)
        state = (1 - update) * np.tanh(output + (reset * state) @ output_weight.T) + update * state
        sequence.append(state)
    yield case(
        "gru",
        [np.stack(sequence), state],
        x=fed(x),
        initial_h=fed(hidden[0]),
        **weights,
        output_sequence=True,
    )


def run_lstm(steps, hidden, cell, weights, activations, peephole, clip):
    gate, to_cell, to_output = (ACTIVATIONS[name] for name in activations.values())
    peep_entry, peep_forget, peep_output = np.split(peephole, 3)
    for step in steps:
        sums = step @ weights["weight_ih"].T + hidden @ weights["weight_hh"].T + weights["bias"]
        entry, forget, output, candidate = np.split(sums, 4, 1)
        cell = gate(forget + peep_forget * cell) * cell + gate(entry + peep_entry * cell) * to_cell(candidate)
        cell = cell.clip(-clip, clip)
        hidden = gate(output + peep_output * cell) * to_output(cell)
    return [hidden[None], hidden, cell]


def long_memory():
    x, order = normal(STEPS, BATCH, FEATURES), [0, 1, 3, 2]
    for direction, whole_sequence in product(["forward", "reverse", "bidirectional"], [False, True]):
        is_double = direction == "bidirectional"
        layer = torch_layer(torch.nn.LSTM, bidirectional=is_double)
        states = [normal(1 + is_double, BATCH, HIDDEN) for _ in range(2)]
        sequence, last = layer(*tensors(x[::-1] if direction == "reverse" else x), tensors(*states))
        hidden, cell = (np.concatenate(state.numpy(), -1) for state in last)
        weights = summed(layer, order)
        if is_double:
            weights |= {f"{name}_back": value for name, value in summed(layer, order, "_reverse").items()}
        initial_h, initial_c = (fed(np.concatenate(state, -1)) for state in states)
        yield case(
            "lstm",
            [sequence if whole_sequence else hidden[None], hidden, cell],
            x=fed(x),
            initial_h=initial_h,
            initial_c=initial_c,
            **weights,
            direction=direction,
            output_sequence=whole_sequence,
        )

    hidden, cell, peephole = normal(BATCH, HIDDEN), normal(BATCH, HIDDEN), normal(3 * HIDDEN)
    weights = summed(torch_layer(torch.nn.LSTM), order)
    activations = {"recurrent_activation": "tanh", "cell_activation": "relu", "activation": "sigmoid"}
    for clip in ({}, {"clip": 0.4}):
        expected = run_lstm(x, hidden, cell, weights, activations, peephole, clip.get("clip", np.inf))
        yield case(
            "lstm",
            expected,
            x=fed(x),
            initial_h=fed(hidden),
            initial_c=fed(cell),
            **weights,
            **activations,
            peephole=peephole,
            **clip,
        )


FAMILIES = [simple_and_gated, long_memory]
