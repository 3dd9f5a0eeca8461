"""Unrolls a short LSTM, GRU or RNN into 1x1 convolutions, on tensors of the shape [batch, channels, 1, 1]."""

from collections.abc import Callable

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import each, has_fixed_shape, like
from ..weights import Unsuitable, Weight

MOST_STEPS = 128
ACTIVATIONS = {"linear": mb.identity, "relu": mb.relu, "sigmoid": mb.sigmoid, "tanh": mb.tanh}

# A cell makes the next states from one step's projected input and the states. The first is the step's output.
Cell = Callable[[Var, list[Var]], list[Var]]


def rewrite(edit: Edit) -> None:
    edit.replace(_unrolled, "gru", "lstm", "rnn")


def _unrolled(op: Operation, new: Rebuild) -> list[Var]:
    if not has_fixed_shape(op.x) or op.x.shape[0] > MOST_STEPS:
        raise Unsuitable(f"The layer has a flexible shape, or more than {MOST_STEPS} steps.")
    count, batch, _ = op.x.shape
    x = mb.expand_dims(x=mb.transpose(x=new[op.x], perm=[1, 2, 0]), axes=[2])
    suffixes = ("", "_back") if op.direction.val == "bidirectional" else ("",)
    starts = [
        _split(mb.reshape(x=new[op.inputs[name]], shape=[batch, -1, 1, 1]), len(suffixes))
        for name in ("initial_h", "initial_c")
        if name in op.inputs
    ]
    sequences, endings = [], []
    for index, suffix in enumerate(suffixes):
        layer = Layer(op, new, suffix)
        cell = getattr(layer, op.op_type)()
        steps = _split(layer.project_inputs(x), count, axis=3)
        states, outputs = [start[index] for start in starts], []
        for step in reversed(steps) if suffix or op.direction.val == "reverse" else steps:
            states = cell(step, states)
            outputs.append(states[0])
        # Only the second half of a bidirectional layer is put back into the order of its input.
        sequences.append(_joined(outputs[::-1] if suffix else outputs, axis=3))
        endings.append(states)
    last = [_joined(list(states), axis=1) for states in zip(*endings, strict=True)]
    sequence = _joined(sequences, axis=1) if op.output_sequence.val else last[0]
    return [
        mb.transpose(x=mb.squeeze(x=sequence, axes=[2]), perm=[2, 0, 1]),
        *(mb.squeeze(x=state, axes=[2, 3]) for state in last),
    ]


def _split(x: Var, count: int, axis: int = 1) -> list[Var]:
    return each(mb.split(x=x, num_splits=count, axis=axis)) if count > 1 else [x]


def _joined(values: list[Var], axis: int) -> Var:
    return mb.concat(values=values, axis=axis) if len(values) > 1 else values[0]


class Layer:
    """One direction of a recurrent op."""

    def __init__(self, op: Operation, new: Rebuild, suffix: str) -> None:
        self.op, self.new, self.suffix = op, new, suffix
        self.size = op.weight_hh.shape[1]
        self.resets_after = "reset_after" in op.inputs and bool(op.reset_after.val)

    def project_inputs(self, x: Var) -> Var:
        biases = [self._given("input_bias"), None if self.resets_after else self._given("bias")]
        known = [self.new[bias] for bias in biases if bias is not None]
        bias = mb.add(x=known[0], y=known[1]).val if len(known) == 2 else next(iter(known), None)
        return mb.conv(x=x, weight=self._kernel("weight_ih"), bias=bias)

    def rnn(self) -> Cell:
        kernel, activate = self._kernel("weight_hh"), self._activation("activation")
        return lambda step, states: [activate(x=mb.add(x=step, y=mb.conv(x=states[0], weight=kernel)))]

    def lstm(self) -> Cell:
        """The order of the gates is input, forget, output and cell."""
        if self._given("peephole") is not None:
            raise Unsuitable("The LSTM has peepholes.")
        kernel, limit = self._kernel("weight_hh"), self.op.clip
        gate, propose, emit = map(self._activation, ("recurrent_activation", "cell_activation", "activation"))

        def cell(step: Var, states: list[Var]) -> list[Var]:
            sums = mb.add(x=step, y=mb.conv(x=states[0], weight=kernel))
            gates, proposal = mb.split(x=sums, split_sizes=[3 * self.size, self.size], axis=1)
            admit, keep, show = _split(gate(x=gates), 3)
            memory = mb.add(x=mb.mul(x=keep, y=states[1]), y=mb.mul(x=admit, y=propose(x=proposal)))
            if limit is not None:
                memory = mb.clip(x=memory, alpha=like(-limit.val, memory), beta=like(limit.val, memory))
            return [mb.mul(x=show, y=emit(x=memory)), memory]

        return cell

    def gru(self) -> Cell:
        """The order of the gates is reset, output and update."""
        gate, propose = map(self._activation, ("recurrent_activation", "activation"))
        thirds = [(index * self.size, (index + 1) * self.size) for index in range(3)]
        kernels = [self._kernel("weight_hh", third) for third in thirds]
        bias = self._given("bias") if self.resets_after else None
        biases = [
            None if bias is None else Weight.of(bias).rows(*one).make(self.new.version) for one in thirds
        ]

        def cell(step: Var, states: list[Var]) -> list[Var]:
            def recalled(index: int, hidden: Var) -> Var:
                return mb.conv(x=hidden, weight=kernels[index], bias=biases[index])

            parts, hidden = _split(step, 3), states[0]
            reset, update = (gate(x=mb.add(x=parts[index], y=recalled(index, hidden))) for index in (0, 2))
            if self.resets_after:
                past = mb.mul(x=reset, y=recalled(1, hidden))
            else:
                past = recalled(1, mb.mul(x=reset, y=hidden))
            proposal = propose(x=mb.add(x=parts[1], y=past))
            return [mb.add(x=proposal, y=mb.mul(x=update, y=mb.sub(x=hidden, y=proposal)))]

        return cell

    def _given(self, name: str) -> Var | None:
        return self.op.inputs.get(name + self.suffix)

    def _kernel(self, name: str, rows: tuple[int, int] | None = None) -> Var:
        weight = Weight.of(self._given(name))
        return (weight.rows(*rows) if rows else weight).with_unit_axes(2).make(self.new.version)

    def _activation(self, name: str) -> Callable[..., Var]:
        chosen = self.op.inputs[name].val.lower()
        if chosen not in ACTIVATIONS:
            raise Unsuitable(f"The layer has the activation {chosen}.")
        activation: Callable[..., Var] = ACTIVATIONS[chosen]
        return activation
