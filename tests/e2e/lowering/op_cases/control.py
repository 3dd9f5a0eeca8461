"""Branches, loops and lists."""

import numpy as np

from .case import case, fed, normal


def branch(builder, flag, x):
    return builder.cond(
        pred=flag,
        _true_fn=lambda: (builder.sin(x=x), builder.add(x=x, y=1.0)),
        _false_fn=lambda: (builder.cos(x=x), builder.identity(x=x)),
    )


def halve_or_add(builder, turns, x, step):
    """Its body has a branch, and both read values from outside."""

    def body(turn, value):
        is_even = builder.equal(x=builder.mod(x=turn, y=2), y=0)
        changed = builder.cond(
            pred=is_even,
            _true_fn=lambda: builder.mul(x=value, y=0.5),
            _false_fn=lambda: builder.add(x=value, y=step),
        )
        return builder.add(x=turn, y=1), changed

    return builder.while_loop(
        _cond=lambda turn, _: builder.less(x=turn, y=turns), _body=body, loop_vars=(0, x)
    )


def running_sums(builder, rows):
    """As TensorFlow's recurrent layers are converted."""
    count, width = rows.shape
    given = builder.list_scatter(
        ls=builder.make_list(init_length=count, elem_shape=(width,)),
        indices=np.arange(count, dtype=np.int32),
        value=rows,
    )

    def body(turn, total, sums):
        total = builder.add(x=total, y=builder.list_read(ls=given, index=turn))
        return builder.add(x=turn, y=1), total, builder.list_write(ls=sums, index=turn, value=total)

    empty = builder.make_list(init_length=1, dynamic_length=True, elem_shape=(width,))
    *_, sums = builder.while_loop(
        _cond=lambda turn, *_: builder.less(x=turn, y=count),
        _body=body,
        loop_vars=(0, np.zeros(width, np.float32), empty),
    )
    return builder.list_gather(ls=sums, indices=[3, 0, 1]), builder.list_length(ls=sums)


def control_flow():
    x, step = normal(2, 3), normal(3)
    yield case("cond", [np.sin(x), x + 1], build=branch, flag=fed(True), x=fed(x))
    yield case("cond", [np.cos(x), x], build=branch, flag=fed(False), x=fed(x))
    for turns, expected in [(0, x), (3, (x / 2 + step) / 2)]:
        yield case(
            "while_loop",
            [np.array(turns), expected],
            build=halve_or_add,
            turns=fed(turns),
            x=fed(x),
            step=fed(step),
        )
    rows = normal(4, 3)
    for op in ("make_list", "list_scatter", "list_read", "list_write", "list_gather", "list_length"):
        yield case(op, [np.cumsum(rows, 0)[[3, 0, 1]], np.array(4)], build=running_sums, rows=fed(rows))


FAMILIES = [control_flow]
