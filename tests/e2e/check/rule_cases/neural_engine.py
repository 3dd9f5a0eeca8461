"""What takes a model off the Neural Engine, or hangs its compiler."""

from programs import SUSPECT, Blob, Program, Range, ones

from .case import case


@case
def growing_cache(bad):
    p = Program()
    past = p.input(1, Range(1, 16, 4) if bad else 4, 8, name="past")
    step = p.dense(p.input(1, 1, 8))
    return p.giving(
        p.suspect("concat", (1, None if bad else 5, 8), values=(past, step), axis=1, interleave=False)
    )


@case
def range_shape(bad):
    p = Program()
    return p.giving(p.dense(p.input(Range(1, 4, 1), 8) if bad else p.enumerated_input((1, 8), (4, 8))))


@case
def state_with_flexible_input(bad):
    p = Program()
    x = p.input(Range(1, 4, 1) if bad else 4, 32)
    return p.giving(p.dense(p.add(x=x, y=p.read_state(input=p.state(1, 32)))))


@case
def reshape_from_flexible_shape(bad):
    p = Program()
    x = p.enumerated_input((1, 2, 8), (4, 2, 8))
    shape = [-1, 16]
    if bad:
        batch = p.slice_by_size((1,), x=p.shape((3,), "int32", x=x), begin=[0], size=[1])
        shape = p.concat((2,), values=(batch, [16]), axis=0, interleave=False)
    return p.giving(p.dense(p.suspect("reshape", (None, 16), x=x, shape=shape)))


@case
def data_dependent_shape(bad):
    p = Program()
    x = p.input(4, 8)
    if bad:
        rows = p.non_zero((None, 1), "int32", x=p.reduce_max((4,), x=x, axes=[1]))
        x = p.gather_nd((None, 8), x=x, indices=rows, validate_indices=False)
    return p.giving(p.dense(x, SUSPECT))


@case
def enumerated_batch_layer_norm(bad):
    p = Program()
    x = p.enumerated_input((1, 4, 8), (2, 4, 8) if bad else (1, 8, 8))
    return p.giving(p.dense(p.suspect("layer_norm", x=x, axes=[-1])))


@case
def state_width(bad):
    p = Program()
    width = 270 if bad else 256
    return p.giving(p.dense(p.add(x=p.input(1, width), y=p.suspect("read_state", input=p.state(1, width)))))


@case
def scatter_into_cache(bad):
    p = Program()
    layers = (2, 1) if bad else (2,)
    cache = p.input(*layers, 2, 4, 8)
    updates = p.input(*layers, 2, 1, 8, name="updates")
    return p.giving(
        p.dense(p.suspect("scatter", data=cache, indices=[0], updates=updates, axis=-2, mode="update"))
    )


@case
def blockwise_weights(bad):
    p = Program()
    scale = ones(8, 2 if bad else 1)
    weight = p.suspect(
        "constexpr_blockwise_shift_scale", (8, 8), "float16", data=ones(8, 8, dtype="int8"), scale=scale
    )
    return p.giving(p.linear(x=p.input(1, 8), weight=weight))


def palettized(p, rows, columns, name=None):
    indices, palettes = ones(8, 8, dtype="uint8"), ones(rows, columns, 256, 1)
    return p.constexpr_lut_to_dense((8, 8), "float16", name=name, indices=indices, lut=palettes)


@case
def palette_with_channel_scale(bad):
    p = Program()
    weight = palettized(p, 1, 1)
    if bad:
        weight = p.suspect("constexpr_blockwise_shift_scale", data=weight, scale=ones(8, 1))
    return p.giving(p.linear(x=p.input(1, 8), weight=weight))


@case
def palette_per_block(bad):
    p = Program()
    return p.giving(p.linear(x=p.input(1, 8), weight=palettized(p, 2, 2 if bad else 1, SUSPECT)))


def with_weights_of(mebibytes):
    """The graph states the sizes, so the weight file is left out."""
    p = Program()
    x = p.input(1, 4096)
    for start in range(0, mebibytes, 32):
        x = p.linear(x=x, weight=Blob((4096, 4096), offset=64 + (start << 20) + 2 * start))
    return p.giving(x)


@case
def weight_file_too_large(bad):
    return with_weights_of(2048 if bad else 2016)


@case(chip="a18")
def too_large_for_iphone(bad):
    return with_weights_of(960 if bad else 928)


@case
def long_strided_conv(bad):
    p = Program()
    width = 20000 if bad else 16000
    return p.giving(p.convolve(p.input(1, 2, width), ones(2, 2, 4), (1, 2, width // 4), strides=[4]))


@case
def conv_stride_five_or_seven(bad):
    p = Program()
    stride = 7 if bad else 4
    shape = (1, 2, 224 // stride, 224 // stride)
    return p.giving(
        p.convolve(p.input(1, 3, 224, 224), ones(2, 3, stride, stride), shape, strides=[stride, stride])
    )


@case
def computed_conv_weight_with_batch(bad):
    p = Program()
    x = p.input(2 if bad else 1, 2, 8)
    return p.giving(p.convolve(x, p.input(2, 2, 1, name="weight"), x.shape))


@case
def wide_fused_attention(bad):
    p = Program()
    x = p.input(1, 1, 4, 512 if bad else 256)
    for _ in range(2):
        x = p.scaled_dot_product_attention(query=x, key=x, value=x)
    return p.giving(x)


@case
def attention_too_long(bad):
    p = Program()
    query = p.input(1, 1, 4, 8)
    key = p.input(1, 1, 32768 if bad else 16384, 8, name="key")
    return p.giving(p.suspect("scaled_dot_product_attention", query=query, key=key, value=key))


@case
def identity_layer_norm_fork(bad):
    p = Program()
    normal = p.suspect("layer_norm", x=p.input(1, 32, 8), axes=[-1], gamma=ones(8) * (1 if bad else 2))
    first = p.gather((1, 1, 8), x=normal, indices=[0], axis=1, validate_indices=False)
    return p.giving(p.dense(normal), first)


@case
def reduction_times_zero(bad):
    p = Program()
    total = p.reduce_sum((1, 1), x=p.dense(p.input(1, 8)), axes=[1], keep_dims=True)
    return p.giving(p.suspect("mul", x=total, y=0.0 if bad else 0.5))


@case(chip="m6")
def deep_conv_chain(bad):
    p = Program()
    x, weight = p.input(1, 1, 8), p.const(ones(1, 1, 1))
    for _ in range(387 if bad else 386):
        x = p.convolve(x, weight, x.shape, name=None)
    return p.giving(x)
