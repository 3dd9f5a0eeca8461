"""Wrong values that only a run shows. The made-up inputs lie between 0 and 1."""

import numpy as np
from programs import Program, ones

from .case import case
from .numbers import causal_attention


def up_to(p, peak, width=64):
    return p.mul(x=p.input(1, width), y=float(peak))


@case(needs_run=True)
def activation_overflow(bad):
    p = Program()
    return p.giving(p.suspect("mul", x=up_to(p, 1000), y=100.0 if bad else 10.0))


@case(code="activation_overflow", needs_run=True)
def overflow_in_a_branch(bad):
    p = Program()
    x = up_to(p, 1000)
    is_on = p.greater((), "bool", x=p.reduce_max((), x=x), y=1.0)
    taken = p.block(lambda: [p.suspect("mul", x=x, y=100.0 if bad else 10.0)])
    other = p.block(lambda: [p.relu(x=x)])
    return p.giving(p.cond(x.shape, x.dtype, pred=is_on, blocks=[taken, other]))


@case(code="activation_overflow", needs_run=True)
def overflow_in_a_loop(bad):
    p = Program()
    # The first two turns fit into float16, and the third does not.
    start = (p.const(0), p.input(1, 64))
    goes_on = p.block(lambda turn, _: [p.less((), "bool", x=turn, y=3 if bad else 2)], *start)
    body = p.block(lambda turn, x: [p.add(x=turn, y=1), p.suspect("mul", x=x, y=100.0)], *start)
    results = [(value.shape, value.dtype) for value in start]
    _, last = p.while_loop(loop_vars=start, blocks=[goes_on, body], results=results)
    return p.giving(last)


@case(needs_run=True)
def square_overflow(bad):
    p = Program()
    return p.giving(p.suspect("square", x=up_to(p, 400 if bad else 250)))


@case(needs_run=True)
def exp_overflow(bad):
    p = Program()
    return p.giving(p.suspect("exp", x=up_to(p, 15 if bad else 11)))


@case(needs_run=True)
def sum_overflow(bad):
    p = Program()
    return p.giving(p.suspect("reduce_sum" if bad else "reduce_mean", (1,), x=up_to(p, 5000), axes=[1]))


@case(needs_run=True)
def masked_row_gives_nan(bad):
    return causal_attention(-np.inf if bad else -1e4, "softmax")


@case(needs_run=True)
def underflow(bad):
    p = Program()
    return p.giving(p.sqrt(x=p.suspect("square", x=up_to(p, 1e-4 if bad else 0.1))))


@case(needs_run=True)
def nan_result(bad):
    p = Program()
    return p.giving(p.suspect("sqrt", x=p.add(x=p.input(1, 64), y=-0.5 if bad else 0.5)))


@case(needs_run=True)
def float16_drift(bad):
    p = Program()
    offset = 4096.0 if bad else 1.0
    return p.giving(p.suspect("sub", x=p.add(x=p.input(1, 64), y=offset), y=offset))


@case(needs_run=True)
def matmul_ceiling(bad):
    p = Program()
    weight = np.eye(64) * (50 if bad else 30)
    return p.giving(p.suspect("linear", x=up_to(p, 1000), weight=weight))


@case(needs_run=True)
def softplus_cliff(bad):
    p = Program()
    return p.giving(p.suspect("softplus", x=up_to(p, 15 if bad else 10)))


@case(needs_run=True)
def log_sum_exp_cliff(bad):
    p = Program()
    return p.giving(p.suspect("reduce_log_sum_exp", (1,), x=up_to(p, 15 if bad else 5), axes=[1]))


@case(needs_run=True)
def large_angle(bad):
    p = Program()
    return p.giving(p.suspect("sin", x=up_to(p, 2000 if bad else 6)))


@case(needs_run=True)
def round_from_1024(bad):
    p = Program()
    return p.giving(p.suspect("round", x=up_to(p, 2000 if bad else 1000)))


@case(needs_run=True)
def int8_weight_ceiling(bad):
    p = Program()
    weight = p.constexpr_blockwise_shift_scale(
        (64, 64), "float16", data=np.eye(64, dtype="int8"), scale=ones(64, 1)
    )
    return p.giving(p.suspect("linear", x=up_to(p, 8000 if bad else 4000), weight=weight))


@case(needs_run=True, chip="m1")
def slice_offset_ceiling(bad):
    p = Program()
    start = 32 if bad else 0
    return p.giving(p.suspect("slice_by_size", (1, 32), x=up_to(p, -8000), begin=[0, start], size=[1, 32]))
