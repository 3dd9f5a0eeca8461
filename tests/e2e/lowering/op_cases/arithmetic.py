"""Elementwise ops, activations, reductions, and random numbers."""

from itertools import product

import numpy as np
import torch
from torch.nn import functional

from .case import case, coins, fed, normal, tensors, uniform, whole


def unary():
    x = normal(2, 3, 5)
    for op in "abs atan ceil cos cosh erf exp exp2 floor identity sign sin sinh square tan tanh".split():
        yield case(op, x=fed(x))
    for op in ("acos", "asin", "atanh"):
        yield case(op, x=fed(uniform(-0.9, 0.9, 7)))
    for op in ("abs", "sign", "square"):
        yield case(op, x=fed(whole(-9, 9, 7)))
    yield case("round", x=fed([-2.5, -0.5, 0.4, 0.5, 1.5, 2.6]))
    positive = uniform(0.1, 4, 7)
    yield case("sqrt", x=fed(positive))
    for op, function in {"log": np.log, "inverse": np.reciprocal, "rsqrt": lambda sums: sums**-0.5}.items():
        yield case(op, function(positive + 0.25), x=fed(positive), epsilon=0.25)
    yield case("log", np.log(np.float32([1e-45])), x=fed([0.0]))
    yield case("clip", x=fed(x), alpha=-0.5, beta=0.25)
    yield case("threshold", x=fed(x), alpha=0.3)
    yield case("logical_not", x=fed(coins(7)))
    for dtype in ("int32", "bool"):
        yield case("cast", x=fed([-2.7, -0.5, 0, 0.5, 3.9]), dtype=dtype)
    for dtype in ("int8", "uint8", "int16", "uint16", "fp32", "fp16"):
        yield case("cast", x=fed(whole(0, 127, 7)), dtype=dtype)


def binary():
    comparisons = "equal not_equal greater greater_equal less less_equal".split()
    for op in ["add", "sub", "mul", "maximum", "minimum", "floor_div", "mod", *comparisons]:
        divisors = np.int32([[-3], [2], [4]])
        yield case(op, x=fed(whole(-5, 5, 2, 1, 6)), y=fed(divisors))
        yield case(op, x=fed(whole(-9, 9, 2, 1, 6) / 2), y=divisors.astype(np.float32))
    yield case("real_div", x=fed(normal(2, 3)), y=fed(uniform(1, 2, 3)))
    yield case("pow", x=fed(uniform(0.5, 2, 2, 3)), y=fed(normal(3)))
    yield case("pow", x=fed(normal(2, 3)), y=3.0)
    yield case("pow", x=fed(whole(-4, 4, 5)), y=fed(whole(0, 4, 5)))
    for op in ("logical_and", "logical_or", "logical_xor"):
        yield case(op, x=fed(coins(4, 1)), y=fed(coins(4, 5)))
    for values in (normal, coins, lambda *shape: whole(-9, 9, *shape)):
        yield case("select", cond=fed(coins(3, 1)), a=fed(values(3, 4)), b=fed(values(4)))


def activations():
    x = normal(2, 3, 4, 5) * 4
    for op in ("relu", "relu6", "sigmoid", "softplus", "softsign"):
        yield case(op, x=fed(x))
    yield case("leaky_relu", x=fed(x), alpha=0.1)
    yield case("silu", functional.silu(*tensors(x)), x=fed(x))
    for op in ("clamped_relu", "linear_activation", "scaled_tanh", "sigmoid_hard"):
        yield case(op, x=fed(x), alpha=0.3, beta=0.7)
    yield case("elu", x=fed(x), alpha=1.5)
    for mode in ("EXACT", "TANH_APPROXIMATION", "SIGMOID_APPROXIMATION"):
        yield case("gelu", x=fed(x), mode=mode)
    slopes = normal(3)
    yield case("prelu", functional.prelu(*tensors(x, slopes)), x=fed(x), alpha=slopes)
    yield case("softplus_parametric", x=fed(x), alpha=normal(3), beta=normal(3))
    for axis in (0, 1, -1):
        yield case("softmax", x=fed(x), axis=axis)
    edges = np.float32([-2, -1, -0.5, 1, 2])
    for alpha in (-1.0, 1.0):
        yield case("thresholded_relu", np.where(edges >= alpha, edges, 0), x=fed(edges), alpha=alpha)


def reductions():
    x = uniform(0.5, 1.5, 2, 3, 4)
    names = "l1_norm l2_norm log_sum log_sum_exp max mean min prod sum sum_square".split()
    for name, keep in product(names, [False, True]):
        yield case(f"reduce_{name}", x=fed(x), axes=[0, -1], keep_dims=keep)
    for name in ("max", "min", "prod", "sum"):
        yield case(f"reduce_{name}", x=fed(whole(-3, 4, 3, 4)), axes=[1])
        yield case(f"reduce_{name}", x=fed(x))
    yield case("reduce_log_sum_exp", torch.logsumexp(*tensors(x * 200), 1), x=fed(x * 200), axes=[1])
    for op, axis, keep in product(["reduce_argmax", "reduce_argmin"], [0, -1], [False, True]):
        yield case(op, x=fed(x), axis=axis, keep_dims=keep)
    yield case("reduce_argmax", x=fed(whole(0, 3, 4, 9)), axis=1, output_dtype="uint16")
    for exclusive, reverse in product([False, True], repeat=2):
        ordered = x[:, ::-1] if reverse else x
        sums = np.cumsum(ordered, 1) - (ordered if exclusive else 0)
        yield case(
            "cumsum",
            sums[:, ::-1] if reverse else sums,
            x=fed(x),
            axis=1,
            exclusive=exclusive,
            reverse=reverse,
        )


def distributed(shape, mean, deviation):
    def check(values):
        assert values.shape == shape
        assert abs(values.mean() - mean) < deviation / 20
        assert abs(values.std() / deviation - 1) < 0.05

    return check


def randomness():
    shape = (100, 200)
    common = {"shape": fed(shape), "seed": 1}
    yield case("random_normal", distributed(shape, 3, 2), **common, mean=3.0, stddev=2.0)
    yield case("random_uniform", distributed(shape, 2, 6 / 12**0.5), **common, low=-1.0, high=5.0)
    yield case("random_bernoulli", distributed(shape, 0.2, 0.4), **common, prob=0.2)
    chances = np.float32([[[0.1, 0.3, 0.6]] * 2])
    for mode, x in {"probs": chances, "logits": np.log(chances) + 3}.items():
        expected = distributed((1, 2, 9000), 1.5, 0.45**0.5)
        yield case("random_categorical", expected, x=fed(x), mode=mode, size=9000, seed=1)


FAMILIES = [unary, binary, activations, reductions, randomness]
