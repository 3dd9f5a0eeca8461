"""Wrong values that the graph alone gives away."""

import numpy as np
from programs import SUSPECT, Program, ones

from .case import case


@case
def infinite_weight(bad):
    p = Program()
    weight = ones(8, 8)
    weight[3, 5] = np.inf if bad else 65504
    return p.giving(p.suspect("linear", x=p.input(1, 8), weight=weight))


@case
def pow_base_two(bad):
    p = Program()
    x = p.input(1, 8)
    return p.giving(p.suspect("pow", x.shape, x=2.0 if bad else 3.0, y=x))


@case
def nan_constant(bad):
    p = Program()
    return p.giving(p.suspect("add", x=p.input(1, 2), y=[0.0, np.nan if bad else -np.inf]))


@case
def zero_times_infinity(bad):
    p = Program()
    return p.giving(p.suspect("mul", x=p.input(1, 8), y=-np.inf if bad else -1e4))


def causal_attention(fill, blamed):
    """Padding on the left hides all that the first token may see."""
    p = Program()
    scores = p.input(1, 8, 8)
    is_token = p.cast(p.input(1, 8, name="attention_mask", dtype="int32"), "bool")
    is_seen = p.logical_and(scores.shape, x=is_token, y=np.tri(8, dtype=bool)[None])
    masked = p.select(a=scores, b=fill, cond=is_seen, name=SUSPECT if blamed == "select" else None)
    return p.giving(p.softmax(x=masked, axis=-1, name=SUSPECT if blamed == "softmax" else None))


@case
def infinite_mask(bad):
    return causal_attention(-np.inf if bad else -1e4, "select")


@case
def divisor_guard_vanishes(bad):
    p = Program()
    x = p.input(1, 8)
    return p.giving(p.suspect("real_div", x=x, y=p.add(x=x, y=1e-12 if bad else 1e-4)))


@case
def log_guard_vanishes(bad):
    p = Program()
    return p.giving(p.suspect("log", x=p.add(x=p.input(1, 8), y=1e-10 if bad else 1e-4)))


@case
def scale_vanishes(bad):
    p = Program()
    return p.giving(p.suspect("mul", x=p.input(1, 8), y=2.0**-24 if bad else 1e-3))


@case
def log_of_softmax(bad):
    p = Program()
    return p.giving(p.suspect("log", x=p.softmax(x=p.input(1, 8), axis=-1), epsilon=0.0 if bad else 1e-4))


@case
def integer_through_float16(bad):
    p = Program()
    best = p.reduce_argmax((1,), "int32", x=p.input(1, 2050 if bad else 2049), axis=-1)
    return p.giving(p.cast(best, "float16", SUSPECT))


@case
def signed_values_as_uint16(bad):
    p = Program()
    dtype = "uint16" if bad else "int16"
    narrow = p.cast(p.input(8, dtype="int32"), dtype, SUSPECT)
    return p.giving(p.cast(p.gather((2,), x=narrow, indices=[0, 1], axis=0, validate_indices=False), "int32"))


@case
def topk_index_wraps(bad):
    p = Program()
    x = p.input(1, 65537 if bad else 65536)
    results = [((1, 1), "float16"), ((1, 1), "uint16")]
    _, indices = p.suspect("topk", x=x, k=1, axis=-1, output_indices_dtype="uint16", results=results)
    return p.giving(p.cast(indices, "int32"))


@case
def unguarded_norm(bad):
    p = Program()
    x = p.input(1, 8)
    peak = p.reduce_max((1, 1), x=p.abs(x=x), axes=[-1], keep_dims=True)
    return p.giving(p.suspect("real_div", x=x, y=peak if bad else p.maximum(x=peak, y=1e-3)))


@case
def remainder_by_one(bad):
    p = Program()
    x = p.input(1, 8)
    return p.giving(p.sin(x=p.suspect("sub", x=x, y=p.mul(x=x if bad else p.floor(x=x), y=1.0))))


@case
def conv_transpose_output_shape(bad):
    p = Program()
    shape = [1, 2, 7 if bad else 8]
    return p.giving(
        p.convolve(p.input(1, 2, 4), ones(2, 2, 2), shape, "conv_transpose", strides=[2], output_shape=shape)
    )


@case
def conv_transpose_uneven_padding(bad):
    p = Program()
    padding = {"pad_type": "custom", "pad": [0, 2] if bad else [1, 1]}
    return p.giving(p.convolve(p.input(1, 2, 8), ones(2, 2, 3), (1, 2, 8), "conv_transpose", **padding))


@case
def avg_pool_ceil_divisor(bad):
    p = Program()
    model = p.giving(p.pool("avg_pool", p.input(1, 2, 7 if bad else 8), (1, 2, 4), ceil_mode=True))
    model.description.metadata.userDefined["com.github.apple.coremltools.source"] = "torch==2.7.0"
    return model


@case
def pool_same_lower(bad):
    p = Program()
    return p.giving(p.pool("max_pool", p.input(1, 2, 7), (1, 2, 4), pad_type="same_lower" if bad else "same"))


@case
def bilinear_upsample_by_three(bad):
    p = Program()
    factor = 3 if bad else 2
    settings = {"scale_factor_height": factor, "scale_factor_width": factor, "align_corners": False}
    return p.giving(
        p.suspect("upsample_bilinear", (1, 2, 4 * factor, 4 * factor), x=p.input(1, 2, 4, 4), **settings)
    )


@case
def scale_after_rounding(bad):
    p = Program()
    steps = p.round(x=p.input(64, 32))
    return p.giving(p.suspect("mul", x=steps, y=0.5 if bad else ones(32) / 2))


@case
def coarse_sampling_grid(bad):
    p = Program()
    x = p.input(1, 1, 4, 1024)
    grid = p.input(1, 2, 2, 2, name="grid", dtype="float16" if bad else "float32")
    settings = {
        "sampling_mode": "bilinear",
        "padding_mode": "constant",
        "padding_value": 0.0,
        "coordinates_mode": "normalized_minus_one_to_one",
        "align_corners": True,
    }
    return p.giving(p.suspect("resample", (1, 1, 2, 2), x=x, coordinates=grid, **settings))
