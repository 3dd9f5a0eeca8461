"""Programs that convert, and then fail or crash when Core ML loads or runs them."""

import numpy as np
from programs import SUSPECT, Program, Range, ones

from .case import case


@case
def linear_on_int32(bad):
    p = Program()
    dtype = "int32" if bad else "float32"
    return p.giving(p.suspect("linear", x=p.input(1, 8, dtype=dtype), weight=ones(8, 8, dtype=dtype)))


@case
def state_source_is_output(bad):
    p = Program()
    cache = p.state(1, 32)
    total = p.suspect("add", x=p.input(1, 32), y=p.read_state(input=cache))
    p.write_state(input=cache, data=total, results=[])
    return p.giving(total if bad else p.read_state(input=cache))


@case
def state_written_with_constant(bad):
    p = Program()
    x, cache = p.input(1, 32), p.state(1, 32)
    p.write_state(input=cache, data=ones(1, 32) if bad else x, name=SUSPECT, results=[])
    return p.giving(p.add(x=x, y=p.read_state(input=cache)))


@case
def matmul_of_a_vector(bad):
    p = Program()
    return p.giving(p.suspect("matmul", x=p.input(8) if bad else p.input(1, 8), y=ones(8, 8)))


def volume_or_image(p, is_volume):
    return p.input(1, 2, 4, 4, 4) if is_volume else p.input(1, 2, 16, 4)


@case
def batch_norm_rank_five(bad):
    p = Program()
    return p.giving(p.suspect("batch_norm", x=volume_or_image(p, bad), mean=ones(2), variance=ones(2)))


@case
def instance_norm_rank_five(bad):
    p = Program()
    return p.giving(p.suspect("instance_norm", x=volume_or_image(p, bad)))


@case
def gather_scalar_index_rank_five(bad):
    p = Program()
    x = p.input(2, 2, 2, 2, 2)
    shape, indices = ((2, 2, 2, 2), 0) if bad else ((1, 2, 2, 2, 2), [0])
    return p.giving(p.suspect("gather", shape, x=x, indices=indices, axis=0, validate_indices=False))


@case
def conv_grouped_and_dilated(bad):
    p = Program()
    groups = 2 if bad else 4
    return p.giving(
        p.convolve(p.input(1, 4, 16), ones(4, 4 // groups, 3), (1, 4, 12), groups=groups, dilations=[2])
    )


@case
def conv_computed_weight_dilated(bad):
    p = Program()
    weight = p.input(2, 2, 3, name="weight") if bad else ones(2, 2, 3)
    return p.giving(p.convolve(p.input(1, 2, 16), weight, (1, 2, 12), dilations=[2]))


@case
def layer_norm_axes_with_gap(bad):
    p = Program()
    return p.giving(p.suspect("layer_norm", x=p.input(1, 4, 4, 4), axes=[1 if bad else 2, -1]))


@case
def slice_under_range_from_zero(bad):
    p = Program()
    least = 0 if bad else 1
    x = p.input(Range(least, 16, least), 8)
    return p.giving(
        p.suspect("slice_by_index", (None, 4), x=x, begin=[0, 0], end=[0, 4], end_mask=[True, False])
    )


@case
def select_broadcast_into_flexible_axis(bad):
    p = Program()
    x = p.input(1, Range(1, 16, 8))
    is_high = p.greater(x.shape, "bool", x=x, y=0.5)
    return p.giving(p.suspect("select", a=x, b=[0.0] if bad else 0.0, cond=is_high))


@case
def masked_mean_over_flexible_axis(bad):
    p = Program()
    x = p.input(1, Range(1, 16, 8), 4)
    mask = p.input(1, Range(1, 16, 8), 1, name="padding")
    if bad:
        width = p.slice_by_size((1,), x=p.shape((3,), "int32", x=x), begin=[2], size=[1])
        repeats = p.concat((3,), values=([1, 1], width), axis=0, interleave=False)
        mask = p.suspect("tile", x.shape, x=mask, reps=repeats)
    return p.giving(p.reduce_sum((1, 4), x=p.mul(x=x, y=mask), axes=[1]))


@case
def empty_tensor(bad):
    p = Program()
    x = p.input(1, 8)
    width = 0 if bad else 1
    part = p.suspect("slice_by_index", (1, width), x=x, begin=[0, 2], end=[1, 2 + width])
    return p.giving(p.concat((1, 8 + width), values=(x, part), axis=1, interleave=False))


@case
def squeeze_of_wider_axis(bad):
    p = Program()
    return p.giving(p.suspect("squeeze", (2, 8), x=p.input(1, 2, 8), axes=[0, 1] if bad else [0]))


@case
def resize_shape_with_zero(bad):
    p = Program()
    shape = [0, 0 if bad else 4, 8]
    return p.giving(
        p.suspect("resize", (1, 4, 8), x=p.input(1, 4, 4), shape=shape, resized_dims=np.uint32(2))
    )


@case
def reduction_of_a_scalar(bad):
    p = Program()
    peak = p.reduce_max(() if bad else (1,), x=p.input(8), keep_dims=not bad)
    return p.giving(p.expand_dims((1,), x=p.suspect("reduce_sum", (), x=peak), axes=[0]))
