"""For each recipe that rewrites a few ops, the plain PyTorch and the same with the recipe."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from recipe_book import recipe
from torch import nn

GENERATOR = torch.Generator().manual_seed(0)


@dataclass
class Case:
    recipe: str
    # This is what the plain form is found to have. It is None if coremltools cannot write that fault.
    fault: str | None
    inputs: list
    plain: Callable
    # It takes the recipe's names, and then the inputs.
    cured: Callable
    # It takes the same, and returns the inputs of the cured form, which the app makes.
    in_the_app: Callable = lambda _, *inputs: inputs

    def form(self, is_cured):
        """Returns a function and its inputs."""
        if not is_cured:
            return self.plain, self.inputs
        names = recipe(self.recipe)
        return lambda *inputs: self.cured(names, *inputs), list(self.in_the_app(names, *self.inputs))


def normal(*shape):
    return torch.randn(shape, generator=GENERATOR)


def frozen(layer):
    for parameter in layer.requires_grad_(False).parameters():
        parameter.copy_(normal(*parameter.shape) / 8)
    return layer.eval()


def as_floats(_, *inputs):
    return [x.float() for x in inputs]


def flat(norm, volume_norm):
    norm.load_state_dict(volume_norm.state_dict())
    return norm


KEEP = torch.tensor([[1, 1, 1, 0]])
EARLIER = torch.ones(4, 4).tril()
PLACES = torch.tensor([2, 0, 3])
RATES = torch.tensor([1.0, 0.5, 0.01])
GAIN = normal(8)
TABLE = frozen(nn.Embedding(3000, 8))
LSTM = frozen(nn.LSTM(4, 6, batch_first=True))
LARGE_KERNEL = frozen(nn.Conv2d(2, 2, (31, 17), padding=(15, 8)))
PATCHES = frozen(nn.Conv2d(3, 4, 14, stride=14))
STRIDED = frozen(nn.Conv2d(1, 2, 5, stride=5))
GROUPED = frozen(nn.Conv1d(4, 4, 3, padding=2, dilation=2, groups=2))
LAYER = frozen(nn.Linear(8, 4))
HEAD = frozen(nn.Linear(2, 70000))
BATCH_NORM = frozen(nn.BatchNorm3d(2))
FLAT_BATCH_NORM = flat(frozen(nn.BatchNorm2d(2)), BATCH_NORM)
FLAT_INSTANCE_NORM = nn.InstanceNorm2d(2)


def twice(attend, x):
    return attend(attend(x, x, x), x, x)


def with_rows_assigned(x, rows):
    x = x * 2
    x[:, 1:3] = rows
    return x * 2


CAUSES = [
    Case(
        "float16_count",
        "int32",
        [normal(2, 8)],
        lambda x: x * (x > 0).int().sum(-1, keepdim=True),
        lambda r, x: x * r.count_above(x, 0),
    ),
    Case(
        "float16_mask",
        "zero_times_infinity",
        [normal(1, 2, 4, 4), KEEP],
        lambda x, keep: (x + (1.0 - keep[:, None, None].float()) * torch.finfo(x.dtype).min).softmax(-1),
        lambda r, x, keep: (x + r.additive_mask(keep)).softmax(-1),
        as_floats,
    ),
    # This precedes the lookup, since the converter gives signed indices only to the first gather here.
    Case(
        "rows_by_matmul",
        "gather_index",
        [normal(4, 8), normal(3).sigmoid()],
        lambda x, shares: x[(shares * 4).floor().long()],
        lambda r, x, shares: r.select_rows(x, (shares * 4).floor(), 4),
    ),
    Case(
        "lookup_outside",
        "int32",
        [PLACES],
        lambda ids: TABLE(ids).relu(),
        lambda r, rows: rows.relu(),
        lambda r, ids: [r.look_up(TABLE, ids)],
    ),
    Case(
        "one_hot_by_comparison",
        "one_hot",
        [PLACES],
        lambda labels: F.one_hot(labels, 5).float(),
        lambda r, labels: r.one_hot(labels, 5),
        as_floats,
    ),
    Case(
        "unrolled_lstm",
        "lstm",
        [normal(2, 3, 4)],
        lambda x: LSTM(x, (torch.zeros(1, 2, 6), torch.zeros(1, 2, 6)))[0],
        lambda r, x: r.unrolled_lstm(LSTM, x.transpose(1, 2)[:, :, None]).squeeze(2).transpose(1, 2),
    ),
    Case("cumsum_by_matmul", "cumsum", [normal(2, 8)], lambda x: x.cumsum(-1), lambda r, x: r.cumsum(x, 8)),
    Case("triangle_by_mask", "band_part", [normal(4, 6)], torch.tril, lambda r, x: r.lower_triangle(x, 4, 6)),
    Case(
        "mask_logic",
        "logical_or",
        [torch.tensor([0.0, 0, 1, 1]), torch.tensor([0.0, 1, 0, 1])],
        lambda a, b: torch.stack(
            [join(a > 0, b > 0).float() for join in (torch.logical_and, torch.logical_or, torch.logical_xor)]
            + [torch.logical_not(a > 0).float()]
        ),
        lambda r, a, b: torch.stack(list(r.combine_masks(a, b).values())),
    ),
    Case(
        "blend_by_mask",
        "scatter_along_axis",
        [normal(4, 8), normal(1, 8), torch.full((1, 8), 2)],
        lambda old, new, place: old.scatter(0, place, new),
        lambda r, old, new, mask: r.blend(old, new, mask),
        lambda r, old, new, place: [old, new, (torch.arange(4)[:, None] == place).float()],
    ),
    Case(
        "mod_by_floor",
        "remainder_by_one",
        [normal(2, 1024) * 4],
        lambda x: torch.sin(x % 1) + x % 3,
        lambda r, x: torch.sin(r.remainder(x, 1)) + r.remainder(x, 3),
    ),
    Case(
        "hyperbolic_by_exp",
        "sinh",
        [normal(2, 8).tanh()],
        lambda x: torch.stack([x.sinh(), x.cosh(), x.atanh()]),
        lambda r, x: torch.stack([r.hyperbolic(name, x) for name in ("sinh", "cosh", "atanh")]),
    ),
    Case(
        "split_kernel",
        "conv_kernel",
        [normal(1, 2, 8, 8)],
        LARGE_KERNEL,
        lambda r, x: r.conv_in_pieces(LARGE_KERNEL, x),
    ),
    Case(
        "patch_embedding",
        "conv_kernel",
        [normal(2, 3, 28, 42)],
        PATCHES,
        lambda r, x: r.embed_patches(PATCHES, x),
    ),
    Case(
        "chained_pools",
        "pool_kernel",
        [normal(1, 2, 16, 16)],
        lambda x: F.max_pool2d(x, 11, 1, 5),
        lambda r, x: r.wide_max_pool(x, 11),
    ),
    Case(
        "split_long_axis",
        "tensor_too_large",
        [normal(2, 2)],
        HEAD,
        lambda r, x: r.linear_in_pieces(HEAD, x),
    ),
    Case(
        "split_inner_axis",
        "matmul_too_large",
        [normal(2, 40000) / 16, normal(40000, 2) / 16],
        torch.matmul,
        lambda r, a, b: r.matmul_in_pieces(a, b),
    ),
    Case(
        "update_by_concat",
        "standalone_slice_update",
        [normal(1, 4, 8), normal(1, 2, 8)],
        with_rows_assigned,
        lambda r, x, rows: r.with_rows(x * 2, rows, 1, 3) * 2,
    ),
    Case(
        "reverse_slice",
        None,
        [normal(2, 8)],
        lambda x: torch.from_numpy(x.numpy()[..., ::-3].copy()),
        lambda r, x: r.backwards(x, 3),
    ),
]

RULES = [
    Case(
        "pad_by_concat",
        "pad_outside_last_two_axes",
        [normal(1, 2, 4, 3, 3)],
        lambda x: F.pad(x, (0, 0, 0, 0, 2, 2), "reflect") + F.pad(x, (0, 0, 0, 0, 2, 2), "replicate"),
        lambda r, x: r.pad_axis(x, 2, 2, reflect=True) + r.pad_axis(x, 2, 2, reflect=False),
    ),
    Case(
        "merged_axes",
        None,
        [normal(2, 4, 6, 3)],
        lambda x: x.view(2, 2, 2, 3, 2, 3).permute(0, 1, 3, 2, 4, 5).reshape(-1, 2, 2, 3),
        lambda r, x: r.cut_windows(x, 2),
    ),
    Case(
        "norm_on_four_axes",
        "batch_norm_rank_five",
        [normal(1, 2, 3, 4, 4)],
        BATCH_NORM,
        lambda r, x: r.norm_of_volume(FLAT_BATCH_NORM, x),
    ),
    Case(
        "norm_on_four_axes",
        None,
        [normal(1, 2, 3, 4, 4)],
        F.instance_norm,
        lambda r, x: r.norm_of_volume(FLAT_INSTANCE_NORM, x),
    ),
    Case(
        "vector_as_matrix",
        "matmul_of_a_vector",
        [normal(4, 8), normal(8)],
        lambda matrix, vector: vector @ matrix.T,
        lambda r, matrix, vector: r.times_vector(matrix, vector),
    ),
    Case(
        "conv_for_each_group",
        "conv_grouped_and_dilated",
        [normal(1, 4, 8)],
        GROUPED,
        lambda r, x: r.conv_by_groups(GROUPED, x),
    ),
    Case(
        "repeated_heads",
        None,
        [normal(1, 4, 3, 8), normal(1, 2, 3, 8)],
        lambda q, k: F.scaled_dot_product_attention(q, k, k, enable_gqa=True),
        lambda r, q, k: F.scaled_dot_product_attention(q, r.repeat_heads(k, 2), r.repeat_heads(k, 2)),
    ),
    Case(
        "masked_mean",
        "data_dependent_shape",
        [normal(1, 4, 8), KEEP.float()],
        lambda x, keep: LAYER(x[0][keep[0] > 0]).mean(0, keepdim=True),
        lambda r, x, keep: r.masked_mean(LAYER(x), keep),
    ),
    Case(
        "stride_by_slice",
        "conv_stride_five_or_seven",
        [normal(1, 1, 224, 224)],
        STRIDED,
        lambda r, x: r.strided_conv(STRIDED, x),
    ),
    Case(
        "explicit_attention",
        "wide_fused_attention",
        [normal(1, 1, 4, 512) / 4],
        lambda x: twice(F.scaled_dot_product_attention, x),
        lambda r, x: twice(r.attention, x),
    ),
    Case("power_by_exp", "pow_base_two", [normal(2, 8)], lambda x: 2**x, lambda r, x: r.power_of_two(x)),
    Case(
        "finite_mask",
        "infinite_mask",
        [normal(1, 2, 4, 4), KEEP.float()],
        lambda x, keep: x.masked_fill(EARLIER * keep[:, None, None] == 0, -torch.inf).softmax(-1),
        lambda r, x, keep: (x + r.causal_mask(keep, 4)).softmax(-1),
    ),
    Case(
        "guarded_divide",
        None,
        [normal(2, 8), normal(2, 8).exp()],
        lambda x, y: x / (y + 1e-12),
        lambda r, x, y: r.divide(x, y),
    ),
    Case(
        "guarded_log",
        None,
        [normal(2, 8).exp()],
        lambda x: torch.log(x + 1e-12),
        lambda r, x: r.guarded_log(x),
    ),
    Case(
        "scale_in_two_steps",
        "scale_vanishes",
        [normal(2, 8) * 1e4],
        lambda x: (x * 1e-8).sin() * 1e4,
        lambda r, x: r.scale_down(x, 1e-8).sin() * 1e4,
    ),
    Case(
        "stable_log_softmax",
        "log_of_softmax",
        [normal(2, 8) * 20],
        lambda x: x.log_softmax(-1),
        lambda r, x: r.log_softmax(x),
    ),
    Case(
        "stable_rms_norm",
        "unguarded_norm",
        [normal(3, 8) * torch.tensor([[0], [1e-3], [1e3]])],
        lambda x: F.rms_norm(x, [8], GAIN, 1e-6),
        lambda r, x: r.rms_norm(x, GAIN),
    ),
    Case(
        "upsample_by_matmul",
        "bilinear_upsample_by_three",
        [normal(1, 2, 4, 5)],
        lambda x: F.interpolate(x, scale_factor=3, mode="bilinear"),
        lambda r, x: r.upsample(x, 4, 5, 3),
    ),
]

SINES = Case(
    "sines_outside",
    "large_angle",
    [torch.tensor([3.0, 1500])],
    lambda places: (places[:, None] * RATES).sin() + (places[:, None] * RATES).cos(),
    lambda r, sines, cosines: sines + cosines,
    lambda r, places: r.sines_and_cosines(places, RATES),
)

# These faults show in a run that has right outputs, so one model can have them all.
CLIFFS = [
    SINES,
    Case("stable_softplus", "softplus_cliff", [normal(2, 8) * 20], F.softplus, lambda r, x: r.softplus(x)),
    Case(
        "stable_logsumexp",
        "log_sum_exp_cliff",
        [normal(2, 8) + 20],
        lambda x: x.logsumexp(-1),
        lambda r, x: r.logsumexp(x),
    ),
    Case(
        "scaled_product",
        "matmul_ceiling",
        [normal(2, 4) + 100, normal(4, 2) + 100],
        torch.matmul,
        lambda r, a, b: r.scaled_matmul(a, b),
    ),
]

# A run blames only the first of these, so each plain form needs a model of its own.
OVERFLOWS = [
    Case(
        "stable_rms_norm",
        "square_overflow",
        [normal(2, 8) * 1e3],
        lambda x: x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-6) * GAIN,
        lambda r, x: r.rms_norm(x, GAIN),
    ),
    Case(
        "stable_logsumexp",
        "exp_overflow",
        [normal(2, 8) + 20],
        lambda x: x.exp().sum(-1).log(),
        lambda r, x: r.logsumexp(x),
    ),
    Case(
        "masked_mean",
        "sum_overflow",
        [normal(1, 4, 8) + 3e4, KEEP.float()],
        lambda x, keep: (x * keep[..., None]).sum(1) / keep.sum(1, keepdim=True),
        lambda r, x, keep: r.masked_mean(x, keep),
    ),
]

CASES = CAUSES + RULES + CLIFFS + OVERFLOWS
