"""Takes the maximum of a wide window by a chain of narrow ones, which is exact."""

from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Operation, Var

from ..edit import Edit
from ..rebuild import Rebuild
from ..values import pieces_of
from ..weights import Unsuitable
from ..windows import padding_of

WIDEST = 7


def rewrite(edit: Edit) -> None:
    edit.replace_flagged(_chained, "max_pool")


def _chained(op: Operation, new: Rebuild) -> Var | None:
    kernel = op.kernel_sizes.val.tolist()
    count = len(pieces_of(max(*kernel, 2) - 1, WIDEST - 1))
    if count == 1:
        return None
    if op.ceil_mode.val:
        raise Unsuitable("The pool has ceil_mode.")
    x, padding = new[op.x], [list(pair) for pair in padding_of(op, kernel)]
    # Each pool widens the window by its own size less one, and takes its share of the padding.
    left = [size - 1 for size in kernel]
    for later in reversed(range(count)):
        growths = [-(-rest // (later + 1)) for rest in left]
        shares = [
            [-(-amount * growth // rest) if rest else 0 for amount in pair]
            for pair, growth, rest in zip(padding, growths, left, strict=True)
        ]
        x = mb.max_pool(
            x=x,
            kernel_sizes=[growth + 1 for growth in growths],
            strides=[1] * len(kernel) if later else op.strides.val,
            pad_type="custom",
            pad=[amount for pair in shares for amount in pair],
        )
        for axis, growth in enumerate(growths):
            left[axis] -= growth
            padding[axis] = [
                amount - share for amount, share in zip(padding[axis], shares[axis], strict=True)
            ]
    return x
