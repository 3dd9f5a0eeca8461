"""Quantizes weights to 8 bits with a scale for each output channel, which the Neural Engine takes."""

import coremltools as ct
import numpy as np
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import Array, is_constant, is_float, like
from ..weights import Weight

SIZE_CODES = {"model_too_large", "too_large_for_iphone", "weight_file_too_large"}
LEAST_VALUES = 2048


def rewrite(edit: Edit) -> None:
    edit.require(ct.target.iOS16, "A quantized weight")
    is_too_large = bool(SIZE_CODES & set(edit.task.codes))

    def is_wanted(var: Var) -> bool:
        if not (is_constant(var) and is_float(var) and var.rank > 1):
            return False
        return _is_in_blocks(var) if var.val is None else is_too_large and var.val.size >= LEAST_VALUES

    def replace(op: Operation, new: Rebuild) -> list[Var] | None:
        name = "y" if op.op_type == "matmul" else "weight"
        weight = op.inputs[name]
        if not is_wanted(weight):
            return None
        if weight.val is None:
            edit.limit("Weights that had fewer than 8 bits now take more room.")
        axis = weight.rank - 1 - int(op.transpose_y.val) if op.op_type == "matmul" else 0
        return new.copy(op, **{name: _quantized(weight, axis).make(new.version, weight.name)})

    edit.replace(replace, "conv", "linear", "matmul")


def _is_in_blocks(var: Var) -> bool:
    tables = [var.op.inputs[name] for name in ("scale", "lut") if name in var.op.inputs]
    is_new_form = var.op.opset_version >= ct.target.iOS18
    return is_new_form and any(sum(size > 1 for size in table.shape[: var.rank]) > 1 for table in tables)


def _values_of(var: Var) -> Array:
    return np.asarray(var.op.materialized_val_inference() if var.val is None else var.val, np.float32)


def _quantized(var: Var, axis: int) -> Weight:
    values = _values_of(var)
    others = tuple(other for other in range(var.rank) if other != axis)
    largest = np.abs(values).max(axis=others, keepdims=True)
    scale = like(np.maximum(largest / 127, np.finfo(np.float16).smallest_subnormal), var)
    codes = np.clip(np.round(values / scale), -127, 127).astype(np.int8)
    return Weight(
        "constexpr_affine_dequantize", codes, {"scale": scale, "zero_point": np.zeros(scale.shape, np.int8)}
    )
