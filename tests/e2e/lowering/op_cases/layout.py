"""Ops that rearrange, join, divide, make and sort tensors."""

from itertools import product

import numpy as np
from torch.nn import functional

from .case import case, coins, fed, normal, tensors, whole


def shapes():
    x, y = normal(2, 4, 6), normal(2, 4, 6)
    for axis in (0, 1, -1):
        yield case("concat", values=[fed(x), fed(y)], axis=axis)
        woven = np.stack([x, y], axis % 3 + 1).reshape(np.concatenate([x, y], axis).shape)
        yield case("concat", woven, values=[fed(x), fed(y)], axis=axis, interleave=True)
    yield case("concat", values=[fed(3), fed(4)], axis=0)
    yield case("stack", values=[fed(x), fed(y)], axis=1)
    yield case("stack", values=[fed(x), fed(y)], axis=-1)
    yield case("expand_dims", x=fed(x), axes=[0, -1])
    yield case("flatten2d", x=fed(x), axis=2)
    yield case("flatten2d", x=fed(x), axis=-2)
    yield case("reshape", x=fed(x), shape=[-1, 6])
    yield case("reshape", x.reshape(2, 6, 4), x=fed(x), shape=[0, 6, -1])
    yield case("reshape", x.reshape(8, 6), x=fed(x), shape=[-1, 0])
    yield case("reshape", x.reshape(4, 12), x=fed(x), shape=fed([4, -1]))
    references = [fed(normal(5, 4, 3)), fed(normal(2, 2))]
    ends = {"begins": [1, 0], "ends": [3, 1], "end_masks": [False, True]}
    yield case("reshape_like", x.reshape(4, 3, 2, 2), x=fed(x), ref_tensors=references, **ends)
    yield case("squeeze", x=fed(x[:1, :1]))
    yield case("squeeze", x=fed(x[:1, :1]), axes=[-2])
    yield case("transpose", x=fed(x), perm=[-1, 0, 1])
    yield case("transpose", x=fed(coins(2, 3)), perm=[1, 0])
    yield case("split", x=fed(x), num_splits=3, axis=-1)
    yield case("split", x=fed(x), split_sizes=[1, 3], axis=1)
    yield case("tile", x=fed(x), reps=[1, 2, 3])
    yield case("tile", np.tile(x, (2, 1, 2)), x=fed(x), reps=fed([2, 1, 2]))
    yield case("reverse", x=fed(x))
    yield case("reverse", x=fed(x), axes=[0, 2])


def blocks():
    x = normal(2, 8, 4, 6)
    (image,) = tensors(x)
    yield case("pixel_shuffle", functional.pixel_shuffle(image, 2), x=fed(x), upscale_factor=2)
    yield case(
        "pixel_unshuffle", functional.pixel_unshuffle(image, 2), x=fed(x), downscale_factor=np.uint32(2)
    )
    corners = list(product(range(2), repeat=2))
    deep = np.concatenate([x[..., row::2, column::2] for row, column in corners], 1)
    yield case("space_to_depth", deep, x=fed(x), block_size=2)
    yield case("depth_to_space", x, x=fed(deep), block_size=2)
    margins = [[1, 1], [0, 3]]
    padded = np.pad(x, [(0, 0), (0, 0), *margins])
    batched = np.concatenate([padded[..., row::2, column::3] for row, column in product(range(2), range(3))])
    yield case("space_to_batch", batched, x=fed(x), block_shape=[2, 3], paddings=margins)
    yield case("batch_to_space", x, x=fed(batched), block_shape=[2, 3], crops=margins)


def making():
    x = normal(3, 5)
    for value in (1.5, 7, True):
        yield case("fill", np.full((2, 3), value), shape=fed([2, 3]), value=value)
        yield case("fill_like", np.full(x.shape, value), ref_tensor=fed(x, [0]), value=value)
    for start, end, step in [(0, 5, 1), (7, -2, -3), (0.5, 2.1, 0.25)]:
        yield case("range_1d", np.arange(start, end, step), start=fed(start), end=fed(end), step=step)
    yield case("shape", np.array(x.shape), x=fed(x, [0, 1]))
    yield case("non_zero", x=fed(whole(0, 2, 3, 4)))
    classes = whole(0, 4, 2, 3)
    for axis in (0, 1, -1):
        expected = np.moveaxis(np.where(np.eye(4)[classes], 2.5, -1.0), -1, axis)
        values = {"on_value": 2.5, "off_value": -1.0}
        yield case("one_hot", expected, indices=fed(classes), one_hot_vector_size=4, axis=axis, **values)
    yield case("one_hot", np.eye(4)[classes], indices=fed(classes), one_hot_vector_size=fed(4))
    yield case("band_part", np.tril(x), x=fed(x), lower=-1, upper=0)
    yield case("band_part", np.triu(np.tril(x, 2), -1), x=fed(x), lower=1, upper=2)
    for axis, ascending in product([0, -1], [False, True]):
        yield case("argsort", x=fed(x), axis=axis, ascending=ascending)
        yield case("topk", x=fed(x), k=2, axis=axis, ascending=ascending)
    yield case("topk", [-np.sort(-x)[:, :2]], x=fed(x), k=2, return_indices=False)
    yield case("topk", x=fed(x), k=2, output_indices_dtype="uint16")


FAMILIES = [shapes, blocks, making]
