"""Computes in float16. Masks are made finite, and what would overflow is rescaled or left in float32."""

from collections.abc import Sequence

import numpy as np
from coremltools.converters.mil.mil import Operation, Var, types

from ..edit import Edit
from ..numbers import finite_masks, rescale
from ..rebuild import UNCAST, Rebuild
from ..values import (
    LARGEST_HALF,
    LEAST_HALF,
    arguments_of,
    each,
    inputs_of,
    is_float,
    is_numeric,
    scalar_of,
    takes,
)

# Float16 holds every whole number up to this.
LARGEST_EXACT = 2048
# Infinity serves these ops as well as any number that is too large.
BOUNDING_OPS = ("clip", "maximum", "minimum")


def rewrite(edit: Edit) -> None:
    extremes = {name: dict(edit.task.extremes.get(name, {})) for name in edit.package.functions}
    for name, function in edit.package.functions.items():
        for var in finite_masks.masked_values(function):
            _, highest = extremes[name].get(var.op.name, (0, 0))
            extremes[name][var.op.name] = [finite_masks.FILL, highest]
    finite_masks.rewrite(edit)
    spared = {name.removesuffix(UNCAST) for name in edit.task.spared}
    edit.replace_by_function(
        lambda name, _: (
            lambda op, new: (
                None if op.name in spared else _in_float16(op, new, extremes[name].get(op.name, (0, 0)))
            )
        )
    )
    if edit.ops:
        rescale.scale_functions(edit, extremes)


def _in_float16(op: Operation, new: Rebuild, extremes: Sequence[float]) -> list[Var] | None:
    peak = max(map(abs, extremes))
    if op.op_type == "cast":
        return _cast(op, new, peak)
    wide = {name: value for name, value in arguments_of(op).items() if any(map(_is_float32, each(value)))}
    can_convert = not op.blocks and all(map(is_numeric, (*inputs_of(op), *op.outputs)))
    if not (wide and can_convert):
        return None
    if peak >= rescale.LARGEST_SCALABLE or not all(takes(op, name, types.fp16) for name in wide):
        return None
    if any(_loses(op, var) for value in wide.values() for var in each(value)):
        return None
    changes = {
        name: [new.typed(var, types.fp16) for var in value]
        if isinstance(value, list | tuple)
        else new.typed(value, types.fp16)
        for name, value in wide.items()
    }
    return new.copy(op, **changes)


def _cast(op: Operation, new: Rebuild, peak: float) -> list[Var] | None:
    source, result = new.held(op.x), op.outputs[0]
    if source.dtype == op.x.dtype and result.consuming_blocks:
        return None
    if is_float(op.x) and source.dtype == types.fp16:
        if op.x.dtype == types.fp16 and not is_float(result):
            return None
        return [source] if is_float(result) else new.copy(op, x=source)
    if _is_float32(result) and not is_float(op.x) and peak <= LARGEST_EXACT:
        return new.copy(op, dtype="fp16")
    return None


def _is_float32(var: Var) -> bool:
    return is_numeric(var) and var.dtype == types.fp32


def _loses(op: Operation, var: Var) -> bool:
    """Whether a constant would become infinite, or a factor would vanish."""
    if var.val is None or op.op_type in BOUNDING_OPS:
        return False
    number = scalar_of(var)
    if op.op_type in ("mul", "real_div") and number is not None and 0 < abs(number) < 1024 * LEAST_HALF:
        return True
    magnitudes = np.abs(np.asarray(var.val))
    return bool(np.max(magnitudes, initial=0, where=np.isfinite(magnitudes)) > LARGEST_HALF)
