"""Cases like those of recipe_cases.py, for recipes that answer a finding and may leave ops on the CPU."""

import torch
import torch.nn.functional as F
from recipe_cases import Case, frozen, normal
from torch import nn

WHOLE_WEIGHT = (normal(4, 8) * 3).int()
ONE_SLOPE = frozen(nn.PReLU())
ROW_NORM = nn.BatchNorm1d(8).eval().requires_grad_(False)
PLAIN_NORM = nn.LayerNorm(8).requires_grad_(False)
LAYER = frozen(nn.Linear(8, 8))
ROWS = torch.tensor([5, 0, 9])
TRANSPOSED = frozen(nn.ConvTranspose1d(2, 2, 5, stride=4, padding=1, output_padding=2))


def with_row(assign):
    def function(x, value):
        x = x * 2
        assign(x, 1, value)
        return x * 2

    return function


def assign_plainly(x, row, value):
    x[row] = value


def forked(x):
    y = PLAIN_NORM(x)
    return torch.cat([LAYER(y), y.index_select(1, ROWS)], dim=1)


def norm_across_a_gap(x):
    centred = x - x.mean((1, 3), keepdim=True)
    return centred / (centred.square().mean((1, 3), keepdim=True) + 1e-5).sqrt()


def attend_to_the_last(q, k, most):
    is_recent = torch.arange(k.shape[-2])[None] >= k.shape[-2] - most
    return F.scaled_dot_product_attention(q, k, k, is_recent.float() * 1e4 - 1e4)


LOADING = [
    Case(
        "linear_by_matmul",
        None,
        [normal(2, 8), normal(4, 8), normal(4)],
        F.linear,
        lambda r, x, weight, bias: r.linear(x, weight, bias),
    ),
    Case(
        "float_linear",
        "linear_on_int32",
        [(normal(2, 8) * 3).int()],
        lambda x: F.linear(x, WHOLE_WEIGHT).float(),
        lambda r, x: r.float_linear(x, WHOLE_WEIGHT),
    ),
    Case(
        "pad_by_concat",
        "pad_wider_than_input",
        [normal(1, 2, 3)],
        lambda x: F.pad(x, (5, 5), "replicate"),
        lambda r, x: r.pad_axis(x, 2, 5, reflect=False),
    ),
    Case(
        "wrapped_pad",
        None,
        [normal(1, 2, 6)],
        lambda x: F.pad(x, (2, 2), "circular"),
        lambda r, x: r.pad_around(x, 2, 2),
    ),
    Case(
        "pool_after_padding",
        None,
        [normal(1, 2, 8, 8)],
        lambda x: F.max_pool2d(x, 3, 2, 1, ceil_mode=True),
        lambda r, x: r.max_pool(x, 3, 2, (1, 2, 1, 2)),
    ),
    Case("shared_slope", None, [normal(1, 4, 8)], ONE_SLOPE, lambda r, x: r.as_leaky_relu(ONE_SLOPE)(x)),
    Case(
        "clamp_by_min_and_max",
        None,
        [normal(2, 8) + 1],
        lambda x: x.clamp(1, 1.0004),
        lambda r, x: r.clamp(x, 1.0, 1.0004),
    ),
    Case(
        "branch_by_where",
        None,
        [normal(2, 8).abs() * 4, (normal(2, 8) * 4).int()],
        lambda x, counts: x if x.sum() < 0 else counts.float(),
        lambda r, x, counts: r.choose(x.sum() < 0, x, counts),
    ),
    Case(
        "expanded_update",
        None,
        [normal(3, 4, 8), normal(8)],
        with_row(assign_plainly),
        lambda r, x, value: with_row(r.assign_row)(x, value),
    ),
    Case(
        "index_by_int",
        "gather_scalar_index_rank_five",
        [normal(2, 3, 2, 2, 2)],
        lambda x: x.index_select(1, torch.tensor(1)).reshape(2, 2, 2, 2),
        lambda r, x: r.pick(x, 1, torch.tensor(1)),
    ),
    Case(
        "spread_kernel",
        None,
        [normal(1, 2, 9, 9), normal(2, 2, 3, 2)],
        lambda x, weight: F.conv2d(x, weight, dilation=2),
        lambda r, x, weight: r.dilated_conv(x, weight, 2),
    ),
    Case(
        "norm_axes_last", None, [normal(2, 3, 4, 5)], norm_across_a_gap, lambda r, x: r.norm_over(x, [1, 3])
    ),
    Case(
        "indices_from_zero",
        None,
        [normal(4, 8)],
        lambda x: x[:, torch.tensor([-1, 0, 2])],
        lambda r, x: r.take(x, 1, [-1, 0, 2]),
    ),
    Case(
        "nonempty_parts",
        "empty_tensor",
        [normal(2, 8)],
        lambda x: sum(part.sum(1) for part in [x[:, :8], x[:, 8:]]),
        lambda r, x: sum(part.sum(1) for part in r.nonempty([x[:, :8], x[:, 8:]])),
    ),
    Case(
        "squeeze_only_ones",
        None,
        [normal(1, 2, 8)],
        lambda x: x.squeeze((0, 1)),
        lambda r, x: r.squeeze(x, [0, 1]),
    ),
    Case(
        "scalar_as_vector",
        "reduction_of_a_scalar",
        [normal(8)],
        lambda x: x.max().sum()[None],
        lambda r, x: r.total(x.max()),
    ),
    Case("norm_on_three_axes", None, [normal(2, 8)], ROW_NORM, lambda r, x: r.norm_of_rows(ROW_NORM, x)),
]

# The rules of the Neural Engine skip a model with no heavy op, so each of these has one.
COMPILING = [
    Case(
        "conv_for_each_sample",
        "computed_conv_weight_with_batch",
        [normal(3, 2, 6, 6), normal(2, 2, 3, 3)],
        F.conv2d,
        lambda r, x, weight: r.conv_by_samples(x, weight),
    ),
    Case(
        "recent_context",
        "attention_too_long",
        [normal(1, 1, 2, 4), normal(1, 1, 32768, 4) + 1],
        lambda q, k: attend_to_the_last(q, k, 16384),
        lambda r, q, k: F.scaled_dot_product_attention(q, k, k),
        lambda r, q, k: [q, r.recent(k)],
    ),
    Case(
        "gather_before_norm",
        "identity_layer_norm_fork",
        [normal(1, 32, 8)],
        forked,
        lambda r, x: torch.cat([LAYER(PLAIN_NORM(x)), r.normed_rows(PLAIN_NORM, x, ROWS)], dim=1),
    ),
    Case(
        "zeros_without_product",
        "reduction_times_zero",
        [normal(2, 8)],
        lambda x: LAYER(x) + x.sum(-1, keepdim=True) * 0,
        lambda r, x: LAYER(x) + r.zero_for_each_row(x),
    ),
]

WRONG_OPS = [
    Case(
        "cropped_transpose",
        "conv_transpose_uneven_padding",
        [normal(1, 2, 8)],
        TRANSPOSED,
        lambda r, x: r.transposed_conv(TRANSPOSED, x),
    ),
    # The last window of the rows overhangs the padding, and that of the columns is dropped.
    Case(
        "ceil_average_pool",
        "avg_pool_ceil_divisor",
        [normal(1, 2, 9, 8)],
        lambda x: F.avg_pool2d(x, 3, 3, 1, ceil_mode=True),
        lambda r, x: r.avg_pool(x, 3, 3, 1),
    ),
    Case(
        "pool_after_padding",
        None,
        [normal(1, 2, 7)],
        lambda x: F.max_pool1d(x.flip(-1), 2, 2, ceil_mode=True).flip(-1),
        lambda r, x: r.max_pool(x, 2, 2, (1, 0)),
    ),
    Case(
        "scale_by_tensor",
        "scale_after_rounding",
        [(normal(64, 32) * 8).half().float()],
        lambda x: x.round() * 0.25,
        lambda r, x: r.scale_rounded(x, 0.25),
    ),
    # The image is smooth, since even a tile's coordinates are rounded. One place lies between the tiles.
    Case(
        "sampled_tiles",
        "coarse_sampling_grid",
        [
            (torch.arange(4096.0) / 50).sin().view(1, 1, 4, 1024),
            torch.cat([normal(1, 2, 8, 2).tanh(), torch.zeros(1, 2, 1, 2)], dim=2),
        ],
        lambda image, grid: F.grid_sample(image, grid, align_corners=False),
        lambda r, image, *grids: r.sample_tiles(image, grids),
        lambda r, image, grid: [image, *r.tile_grids(grid, 1024)],
    ),
]

IN_THE_GRAPH = LOADING + COMPILING + WRONG_OPS


def loud_block(x):
    return F.layer_norm(x, [8]) * 2e4


def residual_stream(x):
    for _ in range(3):
        x = x + loud_block(x)
    return F.layer_norm(x, [8])


def variance_by_squares(x):
    return (x * x).mean(-1) - x.mean(-1).square()


# The inputs of these are exact in float16, so that only the model's own rounding shows.
IN_A_RUN = [
    Case(
        "scaled_residual",
        "activation_overflow",
        [(normal(2, 8) * 100).half().float()],
        residual_stream,
        lambda r, x: F.layer_norm(r.scaled_stream(x, [loud_block] * 3), [8]),
    ),
    # Float16 rounds the first sum down to 2048, so the difference is -1 and not 0.
    Case(
        "guarded_root",
        "nan_result",
        [torch.tensor([2048.0, 8, 24]), torch.tensor([2048.0, 4, 8])],
        lambda a, b: ((a + 1 - b) - 1).sqrt(),
        lambda r, a, b: r.guarded_sqrt((a + 1 - b) - 1),
    ),
    Case(
        "centred_variance",
        "float16_drift",
        [(normal(16, 8) * 2).round() + 200],
        variance_by_squares,
        lambda r, x: r.variance(x),
    ),
    Case(
        "round_small_values",
        "round_from_1024",
        [torch.tensor([-3000, -1023.5, -0.75, 2.25, 1023.5, 1024, 2000])],
        torch.round,
        lambda r, x: r.rounded(x),
    ),
    Case(
        "scaled_slice",
        "slice_offset_ceiling",
        [torch.linspace(0, 60000, 16).half().float()[None]],
        lambda x: x[..., 8:16],
        lambda r, x: r.columns(x, 8, 16),
    ),
]
