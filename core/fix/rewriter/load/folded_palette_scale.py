"""Multiplies a palette's scales into its tables, since the two together abort a load for the ANE."""

import numpy as np
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import Array, arguments_of, made_by
from ..weights import Weight


def rewrite(edit: Edit) -> None:
    def replace(op: Operation, new: Rebuild) -> list[Var] | None:
        folded = {name: _folded(var) for name, var in arguments_of(op).items() if isinstance(var, Var)}
        changes = {name: one.make(new.version, op.inputs[name].name) for name, one in folded.items() if one}
        if not changes:
            return None
        edit.limit("Each scaled channel now has a table of its own, so the weights are a little larger.")
        return new.copy(op, **changes)

    edit.replace(replace)


def _folded(var: Var) -> Weight | None:
    scaling = made_by(var, "constexpr_blockwise_shift_scale")
    if scaling is None or not made_by(scaling.data, "constexpr_lut_to_dense"):
        return None
    palette = Weight.of(scaling.data)
    table, scale = palette.tables["lut"], scaling.scale.val
    blocks = np.lcm(table.shape[: var.rank], scale.shape)

    def on_all_blocks(array: Array) -> Array:
        for axis, count in enumerate(blocks):
            array = np.repeat(array, count // array.shape[axis], axis)
        return array.astype(np.float32)

    offset = 0 if scaling.offset is None else on_all_blocks(scaling.offset.val)[..., None, None]
    folded = (on_all_blocks(table) - offset) * on_all_blocks(scale)[..., None, None]
    return Weight(palette.op_type, palette.codes, {"lut": folded.astype(scale.dtype)})
