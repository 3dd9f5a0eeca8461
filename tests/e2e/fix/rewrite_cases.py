"""For each rewrite, a maker of random ops of the form that it mends.

A maker gets a Draw, and gives the outputs. The rewrite must change at least one op of each.
"""

from math import prod

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import get_new_symbol, types

CASES = {}


def case(module):
    return lambda make: CASES.setdefault(module, make)


class Draw:
    """Seeded choices, and inputs that join the function as they are asked for."""

    def __init__(self, seed, add_input):
        self.random = np.random.default_rng(seed)
        self.add_input = add_input

    def size(self, low=1, high=5):
        return int(self.random.integers(low, high + 1))

    def sizes(self, count, low=1, high=5):
        return [self.size(low, high) for _ in range(count)]

    def one_of(self, *choices):
        return choices[self.size(0, len(choices) - 1)]

    def flag(self):
        return self.one_of(False, True)

    def array(self, *shape, scale=1, dtype=np.float16):
        return (self.random.standard_normal(shape) * scale).astype(dtype)

    def input(self, *shape, scale=1, dtype=np.float16, declared=None):
        return self.add_input(self.array(*shape, scale=scale, dtype=dtype), declared)

    def integers(self, *shape, high, hint=None):
        return self.add_input(self.random.integers(0, high + 1, shape).astype(np.int32), None, hint)

    def weight(self, *shape):
        """Plain, or compressed in one of the ways that a rewrite must keep."""
        codes = self.random.integers(-100, 100, shape).astype(np.int8)
        scale = (self.random.uniform(0.5, 1, shape[0]) / 100 / np.sqrt(prod(shape[1:]))).astype(np.float16)
        ones = [1] * (len(shape) - 1)
        kind = self.one_of("plain", "affine", "scaled", "palette")
        if kind == "affine":
            return mb.constexpr_affine_dequantize(
                quantized_data=codes, scale=scale, zero_point=np.int8(3), axis=0
            )
        if kind == "scaled":
            return mb.constexpr_blockwise_shift_scale(data=codes, scale=scale.reshape(-1, *ones))
        if kind == "palette":
            table = self.array(1, *ones, 16, 1, scale=float(scale[0]) * 50)
            return mb.constexpr_lut_to_dense(indices=(codes % 16).astype(types.np_uint4_dtype), lut=table)
        return (codes * scale.reshape(-1, *ones)).astype(np.float16)

    def padding(self, kernel):
        kind = self.one_of("valid", "same", "same_lower", "custom")
        amounts = [self.size(0, size // 2) for size in kernel for _ in range(2)]
        return {"pad_type": kind} | ({"pad": amounts} if kind == "custom" else {})


@case("load.default_arguments")
def _(draw):
    return mb.conv(x=draw.input(1, 2, *draw.sizes(2, 3, 6)), weight=draw.weight(3, 2, 3, 3), pad_type="same")


@case("load.integer_linear")
def _(draw):
    x, width = draw.integers(*draw.sizes(draw.size(1, 3)), high=50), draw.size()
    weight, bias = (
        draw.array(width, x.shape[-1], scale=9, dtype=np.int32),
        draw.array(width, scale=9, dtype=np.int32),
    )
    return mb.linear(x=x, weight=weight, bias=bias)


@case("load.pad_by_concat")
def _(draw):
    x = draw.input(*draw.sizes(draw.size(3, 5), 3, 5))
    amounts = [draw.size(1, 2), *draw.sizes(2 * x.rank - 1, 0, 2)]
    mode = draw.one_of("constant", "reflect", "replicate")
    return mb.pad(x=x, pad=amounts, mode=mode, constant_val=np.float16(1.5))


@case("load.merged_axes")
def _(draw):
    shape = draw.sizes(draw.size(6, 8), 1, 3)
    x = mb.reshape(x=draw.input(prod(shape)), shape=shape)
    x = mb.relu(x=mb.transpose(x=x, perm=draw.random.permutation(x.rank).astype(np.int32)))
    axis = draw.size(0, x.rank - 1)
    x = draw.one_of(
        lambda: mb.add(
            x=x, y=draw.array(*(size if place == axis else 1 for place, size in enumerate(x.shape)))
        ),
        lambda: mb.softmax(x=x, axis=axis),
        lambda: mb.reduce_mean(x=x, axes=[axis], keep_dims=draw.flag()),
        lambda: mb.concat(values=[x, mb.tanh(x=x)], axis=axis),
        lambda: mb.tile(x=x, reps=[2 if place == axis else 1 for place in range(x.rank)]),
    )()
    return mb.reshape(x=x, shape=[-1])


@case("load.state_output")
def _(draw):
    rows, width = draw.size(2), draw.size()
    state = draw.add_input(np.zeros((rows, width), np.float16), "state")
    old = mb.read_state(input=state)
    if draw.flag():
        returned = written = mb.add(x=old, y=draw.input(rows, width))
    else:
        start = draw.size(0, rows - 1)
        returned = mb.tanh(x=draw.input(rows - start, width))
        written = mb.slice_update(x=old, update=returned, begin=[start, 0], end=[rows, width])
    mb.coreml_update_state(state=state, value=written)
    return returned


@case("load.folded_palette_scale")
def _(draw):
    groups, width = draw.size(1, 3), draw.size(2, 9)
    rows = groups * draw.size(1, 3)
    indices = draw.random.integers(0, 16, (rows, width)).astype(types.np_uint4_dtype)
    table = mb.constexpr_lut_to_dense(indices=indices, lut=draw.array(groups, 1, 16, 1))
    weight = mb.constexpr_blockwise_shift_scale(data=table, scale=draw.array(rows, 1))
    return mb.linear(x=draw.input(2, width), weight=weight, bias=draw.array(rows))


def masked_attention(draw, dtype, fill):
    count = draw.size(2, 6)
    scores, shown = draw.input(count, count, dtype=dtype), np.tril(np.ones((count, count), dtype))
    return draw.one_of(
        lambda: mb.softmax(x=mb.select(cond=shown > 0, a=scores, b=dtype(fill))),
        lambda: mb.softmax(x=mb.add(x=scores, y=np.where(shown > 0, 0, fill).astype(dtype))),
        lambda: mb.scaled_dot_product_attention(
            **dict.fromkeys(("query", "key", "value"), mb.expand_dims(x=scores, axes=[0])),
            attn_mask=np.where(shown > 0, 0, fill).astype(dtype),
        ),
    )()


@case("numbers.finite_masks")
def _(draw):
    return masked_attention(draw, np.float16, draw.one_of(-np.inf, -65504))


@case("numbers.surviving_guards")
def _(draw):
    x = mb.add(x=mb.abs(x=draw.input(*draw.sizes(2))), y=np.float16(1))
    guarded = draw.one_of(mb.add, mb.maximum)(x=x, y=np.float16(2.0**-24))
    return draw.one_of(
        lambda: mb.real_div(x=mb.tanh(x=x), y=mb.sqrt(x=guarded)),
        lambda: mb.log(x=guarded),
        lambda: mb.rsqrt(x=guarded),
    )()


@case("numbers.stable_softplus")
def _(draw):
    return mb.softplus(x=draw.input(*draw.sizes(draw.size(1, 4), 2), scale=draw.one_of(1, 20)))


def some_axes(draw, x):
    return sorted({draw.size(0, x.rank - 2) for _ in range(2)})


@case("numbers.stable_log_sum_exp")
def _(draw):
    x = draw.input(*draw.sizes(draw.size(2, 4), 2), scale=10)
    reduced = {"axes": some_axes(draw, x), "keep_dims": draw.flag()}
    return draw.one_of(
        lambda: mb.reduce_log_sum_exp(x=x, **reduced),
        lambda: mb.reduce_log_sum(x=mb.exp(x=x), **reduced),
        lambda: mb.log(x=mb.reduce_sum(x=mb.exp(x=x), **reduced)),
    )()


@case("numbers.stable_log_softmax")
def _(draw):
    x = draw.input(*draw.sizes(draw.size(1, 4), 2), scale=5)
    return mb.log(x=mb.softmax(x=x, axis=draw.size(-1, x.rank - 1)))


@case("numbers.stable_rms_norm")
def _(draw):
    x = draw.input(*draw.sizes(draw.size(2, 4), 2), scale=draw.one_of(0.1, 500))
    squares = draw.one_of(
        lambda: mb.mul(x=x, y=x), lambda: mb.square(x=x), lambda: mb.pow(x=x, y=np.float16(2))
    )()
    total = draw.one_of(mb.reduce_mean, mb.reduce_sum)(
        x=squares, axes=some_axes(draw, x), keep_dims=draw.flag()
    )
    return draw.one_of(mb.rsqrt, mb.sqrt)(x=mb.add(x=total, y=np.float16(1e-3)) if draw.flag() else total)


@case("numbers.power_by_exp")
def _(draw):
    return mb.pow(x=np.float16(draw.one_of(2, 0.5, 10)), y=draw.input(*draw.sizes(2, 2), scale=0.3))


@case("numbers.rescale")
def _(draw):
    """The test gives every op a random size, since any choice of exponents must keep the values."""
    width = draw.size(2, 6)
    x, other = draw.input(3, width), draw.input(3, width)

    def positive(value):
        return mb.add(x=mb.abs(x=value), y=np.float16(0.5))

    steps = [
        lambda x: mb.add(x=x, y=other),
        lambda x: mb.sub(x=draw.array(width), y=x),
        lambda x: mb.mul(x=x, y=draw.one_of(x, other)),
        lambda x: mb.real_div(x=x, y=positive(other)),
        lambda x: mb.linear(x=x, weight=draw.weight(width, width), bias=draw.array(width)),
        lambda x: mb.matmul(x=x, y=draw.array(width, width)),
        lambda x: draw.one_of(mb.sqrt, mb.rsqrt)(x=positive(x)),
        lambda x: draw.one_of(mb.square, mb.tanh, mb.softmax)(x=x),
        lambda x: mb.layer_norm(x=x, axes=[-1], epsilon=np.float16(0.1)),
        lambda x: mb.reshape(
            x=mb.reduce_mean(x=mb.stack(values=[x, other], axis=0), axes=[0]), shape=[3, width]
        ),
    ]
    for _ in range(5):
        x = draw.one_of(*steps)(x)
    return mb.add(x=x, y=other)


@case("placement.fixed_shapes")
def _(draw):
    rows, width = draw.sizes(2, 2)
    x = draw.input(rows, width, declared=(get_new_symbol(), width))
    count = mb.slice_by_index(x=mb.shape(x=x), begin=[0], end=[1], squeeze_mask=[True])
    places = mb.cast(x=mb.range_1d(start=0, end=count, step=1), dtype="fp16")
    return mb.add(x=mb.transpose(x=x, perm=[1, 0]), y=places)


@case("placement.float16")
def _(draw):
    x = masked_attention(draw, np.float32, np.finfo(np.float32).min)
    width = x.shape[-1]
    return draw.one_of(
        lambda: mb.linear(x=x, weight=draw.array(4, width, dtype=np.float32)),
        lambda: mb.mul(x=mb.mul(x=x, y=1e6), y=1e-6),
        lambda: mb.layer_norm(x=x, axes=[-1], epsilon=1e-12),
        lambda: mb.cond(
            pred=mb.greater(x=mb.reduce_sum(x=x), y=3.5),
            _true_fn=lambda: mb.tanh(x=x),
            _false_fn=lambda: mb.mul(x=x, y=3.0),
        ),
    )()


@case("placement.narrow_integers")
def _(draw):
    count, rows = draw.size(2, 9), draw.size(3, 40)
    if draw.flag():
        ids = draw.integers(1, count, high=rows - 1, hint={"role": "indices", "low": 0, "high": rows - 1})
        wrapped = mb.select(cond=mb.greater_equal(x=ids, y=0), a=ids, b=mb.add(x=ids, y=rows))
        return mb.gather(x=draw.array(rows, 3), indices=mb.cast(x=wrapped, dtype="int16"))
    mask = draw.integers(1, count, high=1, hint={"role": "mask", "low": 1, "high": 1})
    places = mb.mul(x=mb.cumsum(x=mask, axis=1), y=mb.expand_dims(x=mask, axes=[0]))
    return draw.one_of(
        lambda: mb.gather(x=draw.array(count + 2, 3), indices=mb.add(x=places, y=1)),
        lambda: mb.cast(x=mb.sub(x=7, y=places), dtype="fp16"),
        lambda: mb.select(cond=mb.less(x=places, y=2), a=draw.input(1, 1, count), b=np.float16(2)),
    )()


@case("placement.unroll_recurrence")
def _(draw):
    kind, gates = draw.one_of(("rnn", 1), ("gru", 3), ("gru", 3), ("lstm", 4), ("lstm", 4))
    steps, batch, width, size = draw.sizes(4)
    direction = draw.one_of("forward", "reverse", *["bidirectional"] * (kind == "lstm"))
    suffixes = ("", "_back") if direction == "bidirectional" else ("",)
    given = {"initial_h": draw.input(batch, size * len(suffixes))}
    for suffix in suffixes:
        given |= {
            f"weight_ih{suffix}": draw.array(gates * size, width),
            f"bias{suffix}": draw.array(gates * size),
        }
        given[f"weight_hh{suffix}"] = draw.array(gates * size, size)
    if kind == "lstm":
        given |= {
            "initial_c": draw.input(batch, size * len(suffixes)),
            "clip": draw.one_of(None, np.float16(0.5)),
        }
    if kind == "gru" and draw.flag():
        given |= {"reset_after": True, "input_bias": draw.array(gates * size)}
    x = draw.input(steps, batch, width)
    return getattr(mb, kind)(x=x, direction=direction, output_sequence=draw.flag(), **given)


@case("placement.cumsum_by_matmul")
def _(draw):
    x = draw.input(*draw.sizes(draw.size(1, 4), 2))
    return mb.cumsum(x=x, axis=draw.size(-1, x.rank - 1), exclusive=draw.flag(), reverse=draw.flag())


@case("placement.patch_embedding")
def _(draw):
    kernel, channels = draw.sizes(draw.size(1, 2), 2, 17), draw.size(1, 3)
    x = draw.input(
        draw.size(1, 2), channels, *(size * draw.size(1, 3) + draw.size(0, size - 1) for size in kernel)
    )
    return mb.conv(x=x, weight=draw.weight(4, channels, *kernel), bias=draw.array(4), strides=kernel)


@case("placement.split_kernel")
def _(draw):
    kernel, groups = [*draw.sizes(draw.size(0, 1), 1, 33), draw.size(14, 31)], draw.size(1, 2)
    dilations = draw.sizes(len(kernel), 1, 2)
    x = draw.input(
        1, 2 * groups, *(size * gap + draw.size(0, 6) for size, gap in zip(kernel, dilations, strict=True))
    )
    return mb.conv(
        x=x,
        weight=draw.weight(4, 2, *kernel),
        bias=draw.one_of(None, draw.array(4)),
        strides=draw.sizes(len(kernel), 1, 3),
        dilations=dilations,
        groups=groups,
        **draw.padding(kernel),
    )


@case("placement.chained_pools")
def _(draw):
    kernel = [*draw.sizes(draw.size(0, 1), 1, 20), draw.size(9, 25)]
    x = draw.input(1, 2, *(size + draw.size(0, 9) for size in kernel))
    return mb.max_pool(
        x=x, kernel_sizes=kernel, strides=draw.sizes(len(kernel), 1, 4), **draw.padding(kernel)
    )


@case("placement.split_output")
def _(draw):
    rows = draw.size(16385, 40000)
    if draw.flag():
        return mb.conv(x=draw.input(1, 2, 1, 2), weight=draw.weight(rows, 2, 1, 1))
    return mb.linear(
        x=draw.input(*draw.sizes(draw.size(0, 2), 1, 2), 2),
        weight=draw.weight(rows, 2),
        bias=draw.array(rows),
    )


@case("placement.linear_as_conv")
def _(draw):
    rows, width = draw.sizes(2, 2, 30)
    return mb.linear(
        x=draw.input(*[1] * draw.size(0, 3), width), weight=draw.weight(rows, width), bias=draw.array(rows)
    )


@case("on_request.per_channel_weights")
def _(draw):
    rows, blocks = draw.size(8, 20), draw.size(2, 4)
    codes = draw.random.integers(-8, 8, (rows, 8 * blocks)).astype(types.np_int4_dtype)
    weight = mb.constexpr_blockwise_shift_scale(data=codes, scale=draw.array(rows, blocks))
    if draw.flag():
        return mb.matmul(x=draw.input(4, rows), y=weight)
    return mb.linear(x=draw.input(4, 8 * blocks), weight=weight, bias=draw.array(rows))


@case("on_request.padded_state")
def _(draw):
    shape = (*draw.sizes(draw.size(1, 3)), draw.size(1, 31) + 32 * draw.size(0, 1))
    state = draw.add_input(np.zeros(shape, np.float16), "state")
    total = mb.add(x=mb.read_state(input=state), y=draw.input(*shape))
    return mb.tanh(x=mb.coreml_update_state(state=state, value=total))


@case("on_request.cut_embedding")
def _(draw):
    rows, width = draw.size(3, 30), draw.size(2)
    ids = draw.integers(1, draw.size(), high=rows - 2)
    looked_up = mb.gather(x=draw.array(rows, width), indices=mb.add(x=ids, y=1) if draw.flag() else ids)
    return mb.mul(x=looked_up, y=mb.cast(x=mb.expand_dims(x=mb.add(x=ids, y=1), axes=[-1]), dtype="fp16"))


@case("on_request.cut_tail")
def _(draw):
    x = mb.relu(x=draw.input(draw.size(), draw.size(3, 9)))
    return mb.topk(x=mb.add(x=x, y=draw.array(x.shape[-1])), k=draw.size(1, 3))[0]
