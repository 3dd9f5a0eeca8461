"""Cuts and reshapes a layer's weight, and keeps it compressed as it was."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import coremltools as ct
import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var, types
from coremltools.optimize._utils import pack_elements_into_bits, restore_elements_from_packed_bits

from .values import Array


class Unsuitable(Exception):
    """One op cannot be rewritten, for the reason given. The rewrite goes on with the others."""


@dataclass(frozen=True)
class Weight:
    """`codes` has the weight's shape. Each of `tables` starts with an axis of blocks for each of its axes."""

    op_type: str
    codes: Array
    tables: dict[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, var: Var) -> Self:
        if var.val is not None:
            return cls("const", np.asarray(var.val))
        op_type = var.op.op_type if var.op else ""
        if not op_type.startswith("constexpr_"):
            raise Unsuitable("The weight is computed at run time.")
        given = {name: one.val for name, one in var.op.inputs.items()}
        is_simple = "vector_axis" not in given and all(value is not None for value in given.values())
        if is_simple and op_type == "constexpr_affine_dequantize":
            blocks = [-1 if axis == given["axis"] % var.rank else 1 for axis in range(var.rank)]
            tables = {name: np.reshape(given[name], blocks) for name in ("scale", "zero_point")}
            return cls(op_type, given["quantized_data"], tables)
        if is_simple and op_type == "constexpr_blockwise_shift_scale":
            return cls(op_type, given.pop("data"), given)
        if is_simple and op_type == "constexpr_lut_to_dense":
            indices, table = given["indices"], given["lut"]
            if "shape" in given:
                indices = _unpacked(indices, len(table).bit_length() - 1, var.shape)
                table = table.reshape(*[1] * var.rank, -1, 1)
            return cls(op_type, indices, {"lut": table})
        raise Unsuitable(f"A weight from {op_type} cannot be reshaped and stay compressed.")

    def rows(self, start: int, stop: int) -> Self:
        def rows_of(table: Array) -> Array:
            size = len(self.codes) // len(table)
            if len(table) == 1:
                return table
            if start % size == 0 and stop % size == 0:
                return table[start // size : stop // size]
            return table[np.arange(start, stop) // size]

        tables = {name: rows_of(table) for name, table in self.tables.items()}
        return replace(self, codes=self.codes[start:stop], tables=tables)

    def with_unit_axes(self, count: int) -> Self:
        axes = tuple(range(self.codes.ndim, self.codes.ndim + count))
        tables = {name: np.expand_dims(table, axes) for name, table in self.tables.items()}
        return replace(self, codes=np.expand_dims(self.codes, axes), tables=tables)

    def within_rows(self, rearrange: Callable[[Array], Array]) -> Self:
        """`rearrange` may pick and move values along any axis but the first."""
        rank, codes = self.codes.ndim, rearrange(self.codes)
        if any(size > 1 for table in self.tables.values() for size in table.shape[1:rank]):
            raise Unsuitable("The weight is compressed in blocks that the new layer would cut.")
        tables = {
            name: table.reshape(len(table), *[1] * (codes.ndim - 1), *table.shape[rank:])
            for name, table in self.tables.items()
        }
        return replace(self, codes=codes, tables=tables)

    def make(self, version: int, name: str = "weight", dtype: Any = None) -> Var:
        """Adds the weight to the function that is being built. `dtype` is that of its decompressed values."""

        def typed(array: Array) -> Array:
            is_changed = dtype is not None and array.dtype.kind == "f"
            return np.ascontiguousarray(
                array.astype(types.nptype_from_builtin(dtype)) if is_changed else array
            )

        codes, tables = typed(self.codes), {key: typed(table) for key, table in self.tables.items()}
        add = getattr(mb, self.op_type)
        if self.op_type == "const":
            return add(val=codes, name=name)
        if self.op_type == "constexpr_sparse_to_dense":
            return add(mask=codes, **tables, name=name)
        if self.op_type == "constexpr_blockwise_shift_scale":
            return add(data=codes, **tables, name=name)
        if self.op_type == "constexpr_affine_dequantize":
            axis = max(int(np.argmax(table.shape)) for table in tables.values())
            vectors = {key: table.squeeze()[()] for key, table in tables.items()}
            return add(quantized_data=codes, **vectors, axis=axis, name=name)
        if version >= ct.target.iOS18:
            return add(indices=codes, **tables, name=name)
        table = tables["lut"].ravel()
        packed = pack_elements_into_bits(codes.astype(np.uint8).ravel(), len(table).bit_length() - 1)
        return add(indices=packed, lut=table, shape=np.array(codes.shape, np.uint32), name=name)


def upgraded_sparse_weight(op: Operation) -> Weight:
    """Before iOS 18, the mask is packed into bytes. The result can be made, and not cut."""
    mask = _unpacked(op.mask.val, 1, op.outputs[0].shape)
    return Weight(op.op_type, mask, {"nonzero_data": op.nonzero_data.val})


def _unpacked(packed: Array, bits: int, shape: tuple[int, ...]) -> Array:
    codes = restore_elements_from_packed_bits(packed, bits, int(np.prod(shape))).reshape(shape)
    return np.asarray(codes).astype(types.nptype_from_builtin(types.string_to_builtin(f"uint{bits}")))
