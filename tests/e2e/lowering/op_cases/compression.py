"""Compressed weights, against coremltools' own decompression, and quantized activations."""

from itertools import product

import numpy as np
from coremltools.converters.mil.mil import types

from .case import case, coins, fed, normal, uniform, whole


def narrow(name, *shape):
    """Values over the whole range of an integer type, which may have fewer than eight bits."""
    builtin = types.string_to_builtin(name)
    bounds = types.type_mapping.builtin_to_range(builtin)
    return whole(bounds.low, bounds.high + 1, *shape).astype(types.nptype_from_builtin(builtin))


def mask_of(*shape):
    return coins(*shape).astype(types.np_uint1_dtype)


def packed(values, bits):
    each_bit = np.unpackbits(values.astype(np.uint8).reshape(-1, 1), axis=1, count=bits, bitorder="little")
    return np.packbits(each_bit, bitorder="little")


def early_compression():
    for name in ("int8", "uint8"):
        data = narrow(name, 6, 7)
        yield case(
            "constexpr_affine_dequantize",
            quantized_data=data,
            zero_point=data[0, 0],
            scale=np.float32(0.1),
            axis=0,
            ios=16,
        )
        for axis in (0, 1):
            each = {"zero_point": narrow(name, data.shape[axis]), "scale": normal(data.shape[axis])}
            yield case("constexpr_affine_dequantize", quantized_data=data, **each, axis=axis, ios=16)
    shape = np.uint32([5, 7])
    for bits in (1, 2, 4, 6, 8):
        indices, table = whole(0, 2**bits, 5, 7), normal(2**bits)
        yield case(
            "constexpr_lut_to_dense",
            table[indices],
            indices=packed(indices, bits),
            lut=table,
            shape=shape,
            ios=16,
        )
    dense = normal(5, 7) * coins(5, 7)
    yield case(
        "constexpr_sparse_to_dense",
        dense,
        nonzero_data=dense[dense != 0],
        mask=packed(dense != 0, 1),
        shape=shape,
        ios=16,
    )
    yield case("constexpr_cast", source_val=normal(5, 7).astype(np.float16), output_dtype="fp32", ios=16)


def densified(op):
    def build(builder, **arguments):
        mask, values = getattr(builder, op)(**arguments)
        return builder.constexpr_sparse_to_dense(mask=mask, nonzero_data=values)

    return build


def blockwise_compression():
    for name, grid in product(["int4", "uint4", "int8", "uint8"], [(1, 1), (6, 1), (3, 4)]):
        data, scale = narrow(name, 6, 8), normal(*grid)
        for offset in ({}, {"offset": narrow(name, *grid)}, {"offset": normal(*grid)}):
            yield case("constexpr_blockwise_shift_scale", data=data, scale=scale, **offset)
        mask = mask_of(6, 8)
        op = "constexpr_sparse_blockwise_shift_scale"
        yield case(
            op,
            build=densified(op),
            data_mask=mask,
            nonzero_data=narrow(name, mask.sum()),
            scale=scale,
            offset=narrow(name, *grid),
        )
    for bits, (grid, vector) in product(
        [1, 2, 3, 4, 6, 8],
        [((1, 1), {}), ((2, 3), {}), ((2, 1), {"vector_axis": 0}), ((1, 1), {"vector_axis": -1})],
    ):
        table = normal(*grid, 2**bits, 2 if vector else 1)
        yield case("constexpr_lut_to_dense", indices=narrow(f"uint{bits}", 4, 9), lut=table, **vector)
        mask, op = mask_of(4, 9), "constexpr_lut_to_sparse"
        yield case(
            op,
            build=densified(op),
            indices_mask=mask,
            indices_nonzero_data=narrow(f"uint{bits}", mask.sum()),
            lut=table,
            **vector,
        )
    mask = mask_of(5, 7)
    yield case("constexpr_sparse_to_dense", nonzero_data=normal(mask.sum()), mask=mask)

    def quantized_table(builder, indices, data, scale):
        table = builder.constexpr_blockwise_shift_scale(data=data, scale=scale)
        return builder.constexpr_lut_to_dense(indices=indices, lut=table)

    indices, data = narrow("uint4", 4, 9), narrow("int8", 1, 1, 16, 1)
    yield case(
        "constexpr_lut_to_dense",
        data.ravel()[indices] / 4,
        build=quantized_table,
        indices=indices,
        data=data,
        scale=np.full((1, 1, 1, 1), 0.25, np.float32),
    )


def quantized_activations():
    def from_whole(builder, values, dtype, **arguments):
        return builder.dequantize(input=builder.cast(x=values, dtype=dtype), **arguments)

    x = normal(2, 3, 4) * 20
    for name in ("int8", "uint8"):
        for scaling in (
            {"scale": np.float32(0.1)},
            {"scale": np.float32(0.1), "zero_point": narrow(name, 1)[0]},
            {"scale": uniform(0.1, 1, 3), "zero_point": narrow(name, 3), "axis": -2},
        ):
            yield case("quantize", input=fed(x), output_dtype=name, **scaling)
            values = narrow(name, 2, 3, 4).astype(np.int32)
            zero_point, scale = (np.reshape(scaling.get(key, 0), (-1, 1)) for key in ("zero_point", "scale"))
            yield case(
                "dequantize",
                (values - zero_point) * scale,
                build=from_whole,
                values=fed(values),
                dtype=name,
                **scaling,
            )


FAMILIES = [early_compression, blockwise_compression, quantized_activations]
