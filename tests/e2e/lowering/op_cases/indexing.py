"""Slicing, padding, gathering and scattering."""

from itertools import product

import numpy as np

from .case import case, coins, fed, normal, random, uniform, whole

SCATTERS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
}


def selections():
    """What NumPy calls a selection, and what MIL calls it."""
    last = [False, False, True]
    yield np.s_[:1, 1:-1, 0:7:3], {"begin": [0, 1, 0], "end": [1, -1, 7], "stride": [1, 1, 3]}
    yield np.s_[:, :, -1], {"begin": [0, 0, -1], "end": [2, 4, 0], "squeeze_mask": last}
    yield np.s_[:, 3:0:-2, 2:], {"begin": [0, 3, 2], "end": [9, 0, 1], "stride": [1, -2, 1], "end_mask": last}
    backwards = {"stride": [1, 1, -1], "begin_mask": last, "end_mask": last}
    yield np.s_[..., ::-1], {"begin": [0, 0, 0], "end": [2, 4, 0], **backwards}


def slicing():
    x = normal(2, 4, 7)
    for selection, given in selections():
        computed = given | {"begin": fed(given["begin"]), "end": fed(given["end"])}
        updated = x.copy()
        updated[selection] = update = normal(*x[selection].shape)
        for arguments in (given, computed):
            yield case("slice_by_index", x[selection], x=fed(x), **arguments)
        yield case("slice_update", updated, x=fed(x), update=fed(update), **given)
    yield case("slice_by_index", x=fed(coins(5)), begin=[1], end=[4])
    yield case("slice_by_size", x=fed(x), begin=[1, 1, 2], size=[1, -1, 3])
    yield case("slice_by_size", x[1:, 2:3, 4:6], x=fed(x), begin=fed([1, 2, 4]), size=fed([-1, 1, 2]))
    yield case("crop", x[..., 1:, 2:-3], x=fed(x), crop_height=[1, 0], crop_width=[2, 3])
    sides = [(0, 0), (1, 0), (2, 3)]
    yield case("pad", np.pad(x, sides, constant_values=1.5), x=fed(x), pad=[1, 0, 2, 3], constant_val=1.5)
    yield case("pad", np.pad(x, sides), x=fed(x), pad=fed([0, 0, 1, 0, 2, 3]))
    yield case("pad", np.pad(x, sides, "reflect"), x=fed(x), pad=[1, 0, 2, 3], mode="reflect")
    yield case("pad", np.pad(x, sides, "edge"), x=fed(x), pad=[1, 0, 2, 3], mode="replicate")
    windows = np.lib.stride_tricks.sliding_window_view
    yield case("sliding_windows", windows(x, 3, 2)[:, :, ::2], x=fed(x), axis=-1, size=3, stride=2)
    yield case("sliding_windows", windows(x, 2, 1).swapaxes(2, 3), x=fed(x), axis=1, size=2)


def gathering():
    x = normal(3, 4, 5)
    for axis, shape in product([0, 1, -1], [(), (2,), (2, 3)]):
        indices = whole(0, 3, *shape)
        yield case("gather", np.take(x, indices, axis), x=fed(x), indices=fed(indices), axis=axis)
    yield case("gather", x[[-1, 0]], x=fed(x), indices=fed([-1, 0]), ios=16)
    for axis in (1, 2):
        indices = whole(0, 4, 3, 2)
        expected = np.stack([np.take(*item, axis - 1) for item in zip(x, indices, strict=True)])
        yield case("gather", expected, x=fed(x), indices=fed(indices), axis=axis, batch_dims=1)
    yield case("gather_along_axis", x=fed(x), indices=fed(whole(0, 4, 3, 2, 5)), axis=-2)
    pairs = whole(0, 3, 3, 6, 2)
    yield case("gather_nd", x[pairs[..., 0], pairs[..., 1]], x=fed(x), indices=fed(pairs))
    expected = x[np.arange(3)[:, None], pairs[..., 0], pairs[..., 1]]
    yield case("gather_nd", expected, x=fed(x), indices=fed(pairs), batch_dims=1)
    lengths, expected = [2, 5, 1], x.copy()
    for item, length in zip(expected, lengths, strict=True):
        item[:, :length] = item[:, :length][:, ::-1].copy()
    yield case("reverse_sequence", expected, x=fed(x), lengths=fed(lengths), seq_axis=2, batch_axis=0)


def scattered(data, mode, places, updates):
    result = data.copy()
    if mode == "update":
        result[places] = updates
    else:
        SCATTERS[mode].at(result, places, updates)
    return result


def scattering():
    data = normal(3, 5)
    for mode in ["update", *SCATTERS]:
        common = {"data": fed(data), "mode": mode}
        # Which of two updates to one place wins is not defined.
        columns = np.array([[4, 0, 2]] * 3) if mode == "update" else random.randint(0, 2, (3, 3))
        updates = uniform(0.5, 2, 3, 3)
        expected = scattered(data, mode, np.s_[:, columns[0]], updates)
        yield case("scatter", expected, **common, indices=fed(columns[0]), updates=fed(updates), axis=-1)
        rows = np.arange(3)[:, None].repeat(3, 1)
        expected = scattered(data, mode, (rows, columns), updates)
        yield case(
            "scatter_along_axis", expected, **common, indices=fed(columns), updates=fed(updates), axis=1
        )
        yield case(
            "scatter_nd", expected, **common, indices=fed(np.stack([rows, columns], -1)), updates=fed(updates)
        )


FAMILIES = [slicing, gathering, scattering]
