"""Convolution, pooling, linear algebra and normalization."""

from itertools import product

import numpy as np
import torch
from torch.nn import functional

from .case import case, coins, fed, normal, tensors, uniform


def same_padding(sizes, reaches, strides, pad_type):
    """In PyTorch's order, last axis first."""
    amounts = []
    for size, reach, stride in zip(sizes, reaches, strides, strict=True):
        total = max((-(-size // stride) - 1) * stride + reach - size, 0)
        sides = [total // 2, total - total // 2]
        amounts = (sides if pad_type == "same" else sides[::-1]) + amounts
    return amounts


def convolutions():
    for rank, (stride, dilation), pad_type in product(
        [1, 2, 3], [(1, 1), (2, 1), (1, 2), (3, 2)], ["valid", "custom", "same", "same_lower"]
    ):
        sizes, kernel = (9, 8, 7)[:rank], (2, 3, 2)[:rank]
        x, weight, bias = normal(2, 4, *sizes), normal(6, 2, *kernel), normal(6)
        arguments = {"weight": weight, "bias": bias, "groups": 2, "pad_type": pad_type}
        arguments |= {"strides": [stride] * rank, "dilations": [dilation] * rank}
        amounts = [0, 0]
        if pad_type == "custom":
            arguments["pad"] = amounts = [2, 1] * rank
        elif pad_type != "valid":
            amounts = same_padding(
                sizes, [(size - 1) * dilation + 1 for size in kernel], [stride] * rank, pad_type
            )
        padded = functional.pad(*tensors(x), amounts)
        expected = getattr(functional, f"conv{rank}d")(padded, *tensors(weight, bias), stride, 0, dilation, 2)
        yield case("conv", expected, x=fed(x), **arguments)
        if rank == 2 and pad_type.startswith("same"):
            yield case("conv", expected, x=fed(x, [2, 3]), **arguments)
    x, weight = normal(1, 3, 5, 5), normal(2, 3, 2, 2)
    yield case("conv", functional.conv2d(*tensors(x, weight)), x=fed(x), weight=fed(weight))


def transposed_convolutions():
    for rank, stride, dilation in product([1, 2, 3], [1, 2], [1, 2]):
        x, weight, bias = normal(2, 4, *(5, 4, 3)[:rank]), normal(4, 3, *(3, 2, 3)[:rank]), normal(6)
        arguments = {"x": fed(x), "weight": weight, "bias": bias, "groups": 2}
        arguments |= {"strides": [stride] * rank, "dilations": [dilation] * rank}

        def expected(padding, longer, operands=(x, weight, bias), settings=(rank, stride, dilation)):
            function = getattr(functional, f"conv_transpose{settings[0]}d")
            return function(*tensors(*operands), settings[1], padding, longer, 2, settings[2])

        yield case("conv_transpose", expected(0, 0), **arguments)
        custom = arguments | {"pad_type": "custom", "pad": [1, 1] * rank}
        yield case("conv_transpose", expected(1, 0), **custom)
        longer = expected(1, stride - 1)
        yield case("conv_transpose", longer, **custom, output_shape=list(longer.shape))
    # It is the gradient of the convolution with the same settings.
    x, weight = normal(1, 2, 4), normal(2, 3, 3)
    source = torch.zeros(1, 3, 8, requires_grad=True)
    functional.conv1d(functional.pad(source, [0, 1]), *tensors(weight), stride=2).backward(*tensors(x))
    yield case("conv_transpose", source.grad, x=fed(x), weight=weight, strides=[2], pad_type="same")


def pooling():
    for rank, ceil_mode in product([1, 2, 3], [False, True]):
        if rank == 3 and ceil_mode:
            continue
        x = normal(2, 3, *(8, 7, 6)[:rank])
        window = {"x": fed(x), "kernel_sizes": [3] * rank, "strides": [2] * rank, "ceil_mode": ceil_mode}
        for padding, sides in enumerate(
            [{"pad_type": "valid"}, {"pad_type": "custom", "pad": [1, 1] * rank}]
        ):
            settings = (*tensors(x), 3, 2, padding)
            expected = getattr(functional, f"max_pool{rank}d")(*settings, ceil_mode=ceil_mode)
            yield case("max_pool", expected, **window, **sides)
            for excluded in (False, True):
                expected = getattr(functional, f"avg_pool{rank}d")(*settings, ceil_mode, not excluded)
                yield case("avg_pool", expected, **window, **sides, exclude_padding_from_average=excluded)
    x = normal(1, 2, 8, 7)
    for pad_type, flexible_axes in product(["same", "same_lower"], [[], [2, 3]]):
        amounts = same_padding((8, 7), (3, 3), (2, 2), pad_type)
        window = {"x": fed(x, flexible_axes), "kernel_sizes": [3, 3], "strides": [2, 2], "pad_type": pad_type}
        lowest, zeros = (functional.pad(*tensors(x), amounts, value=value) for value in (-np.inf, 0))
        yield case("max_pool", functional.max_pool2d(lowest, 3, 2), **window)
        yield case("avg_pool", functional.avg_pool2d(zeros, 3, 2), **window)
        yield case("l2_pool", functional.lp_pool2d(zeros, 2, 3, 2), **window)
    for rank, stride in product([1, 2, 3], [1, 2]):
        x, amounts = normal(1, 2, *(8, 7, 6)[:rank]), [(0, 2), (0, 1), (2, 0)][:rank]
        padded = np.pad(x, [(0, 0), (0, 0), *amounts])
        expected = getattr(functional, f"avg_pool{rank}d")(*tensors(padded), 3, stride)
        yield case(
            "avg_pool",
            expected,
            x=fed(x),
            kernel_sizes=[3] * rank,
            strides=[stride] * rank,
            pad_type="custom",
            pad=np.ravel(amounts).tolist(),
        )
    x = normal(1, 2, 8, 7)
    for kernel, padding, stride, ceil_mode in [((3, 1), (1, 0), 1, False), ((2, 2), (1, 0), 3, True)]:
        expected = functional.avg_pool2d(*tensors(x), kernel, stride, padding, ceil_mode)
        sides = {"pad_type": "custom", "pad": np.repeat(padding, 2).tolist()}
        yield case(
            "avg_pool",
            expected,
            x=fed(x),
            kernel_sizes=kernel,
            strides=[stride] * 2,
            ceil_mode=ceil_mode,
            **sides,
        )

    def after_zeros(builder, x):
        return builder.max_pool(x=builder.pad(x=x, pad=[1, 1, 1, 1]), kernel_sizes=[3, 3], pad_type="valid")

    expected = functional.max_pool2d(functional.pad(*tensors(x - 9), [1] * 4), 3, 1)
    yield case("max_pool", expected, build=after_zeros, x=fed(x - 9))


def blocked_layout():
    """With a multiple of 16 channels, ONNX Runtime changes the layout and takes other kernels."""
    x = normal(2, 16, 8, 7)
    for padding, stride, ceil_mode in product([0, 1], [2, 3], [False, True]):
        window = {"x": fed(x), "kernel_sizes": [3, 3], "strides": [stride] * 2, "ceil_mode": ceil_mode}
        window |= {"pad_type": "custom", "pad": [padding] * 4}
        settings = (*tensors(x), 3, stride, padding)
        yield case("max_pool", functional.max_pool2d(*settings, ceil_mode=ceil_mode), **window)
        for excluded in (False, True):
            expected = functional.avg_pool2d(*settings, ceil_mode, not excluded)
            yield case("avg_pool", expected, **window, exclude_padding_from_average=excluded)
        squares = functional.avg_pool2d(settings[0] ** 2, *settings[1:], ceil_mode, divisor_override=1)
        yield case("l2_pool", squares.sqrt(), **window)

    weight = normal(16, 16, 1, 1)
    image = functional.conv2d(*tensors(x, weight))

    def after_conv(op, expected, **settings):
        def build(builder, x):
            return getattr(builder, op)(x=builder.conv(x=x, weight=weight), **settings)

        return case(op, expected, build=build, x=fed(x))

    factors = {"scale_factor_height": 2, "scale_factor_width": 3}
    yield after_conv("upsample_nearest_neighbor", functional.interpolate(image, (16, 21)), **factors)
    for aligned in (False, True):
        expected = functional.interpolate(image, (16, 21), mode="bilinear", align_corners=aligned)
        yield after_conv("upsample_bilinear", expected, **factors, align_corners=aligned)


def linear_algebra():
    x = normal(2, 3, 4)
    yield case("linear", x=fed(x), weight=normal(5, 4), bias=normal(5))
    yield case("linear", x=fed(x[0, 0]), weight=normal(5, 4))
    for turn_x, turn_y in product([False, True], repeat=2):
        left, right = normal(2, 1, 4, 4), normal(3, 4, 4)
        expected = (left.mT if turn_x else left) @ (right.mT if turn_y else right)
        yield case("matmul", expected, x=fed(left), y=fed(right), transpose_x=turn_x, transpose_y=turn_y)
    yield case("matmul", x[0, 0] @ x[1].T, x=fed(x[0, 0]), y=fed(x[1].T))
    for equation, shapes in {
        "nchw,nwhu->nchu": [(2, 3, 4, 5), (2, 5, 4, 6)],
        "chw,whr->chr": [(3, 4, 5), (5, 1, 6)],
    }.items():
        operands = [normal(*shape) for shape in shapes]
        yield case(
            "einsum", np.einsum(equation, *operands), values=list(map(fed, operands)), equation=equation
        )
    operands = {"query": normal(2, 3, 4, 8), "key": normal(2, 3, 5, 8), "value": normal(2, 3, 5, 6)}
    for mask in (
        {},
        {"attn_mask": normal(4, 5)},
        {"attn_mask": coins(2, 1, 4, 5) | np.eye(4, 5, dtype=bool)},
    ):
        given = operands | mask
        expected = functional.scaled_dot_product_attention(*tensors(*given.values()))
        yield case(
            "scaled_dot_product_attention", expected, **{name: fed(one) for name, one in given.items()}
        )


def normalization():
    for shape, is_scaled in product([(2, 4, 5), (2, 4, 3, 5)], [False, True]):
        x, mean, variance = normal(*shape), normal(4), uniform(0.5, 2, 4)
        scaling = {"gamma": normal(4), "beta": normal(4)} if is_scaled else {}
        common = {"x": fed(x), "epsilon": 0.01, **scaling}
        expected = functional.batch_norm(*tensors(x, mean, variance, *scaling.values()), eps=0.01)
        yield case("batch_norm", expected, mean=mean, variance=variance, **common)
        expected = functional.instance_norm(*tensors(x), None, None, *tensors(*scaling.values()), eps=0.01)
        yield case("instance_norm", expected, **common)
        for axes in ([-1], [1], [0, 2], list(range(1, x.ndim))):
            sizes = [shape[axis] for axis in axes]
            scaling = {"gamma": normal(*sizes), "beta": normal(*sizes)} if is_scaled else {}
            yield case("layer_norm", x=fed(x), axes=axes, epsilon=0.01, **scaling)
        yield case("l2_norm", x=fed(x), epsilon=0.5)
        size = 4 if is_scaled else 3
        expected = functional.local_response_norm(*tensors(x), size, 0.5, 0.6, 2)
        yield case("local_response_norm", expected, x=fed(x), size=size, alpha=0.5, beta=0.6, k=2.0)


FAMILIES = [convolutions, transposed_convolutions, pooling, blocked_layout, linear_algebra, normalization]
