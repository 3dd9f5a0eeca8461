"""Returns a value that is written to a state by reading it back, since returning it directly crashes."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import arguments_of, made_by


def rewrite(edit: Edit) -> None:
    edit.replace(_read_back, "coreml_update_state")


def _read_back(op: Operation, new: Rebuild) -> Var | None:
    returned = op.enclosing_block.outputs
    update = made_by(op.value, "slice_update")
    returns_the_update = update is not None and update.update in returned
    if op.value not in returned and not returns_the_update:
        return None
    (stored,) = new.copy(op)
    if op.value in returned:
        new.returned_instead[op.value] = stored
    if update and returns_the_update:
        bounds = {name: new[var] for name, var in arguments_of(update).items() if name not in ("x", "update")}
        new.returned_instead[update.update] = mb.slice_by_index(x=stored, **bounds)
    return stored
