"""Writes out the optional arguments that Core ML's parser demands."""

from ..edit import Edit


def rewrite(edit: Edit) -> None:
    # coremltools fills in every default as it builds an op.
    edit.replace_flagged(lambda op, new: new.copy(op))
