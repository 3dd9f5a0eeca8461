"""The recipes that change a model's interface, states or weights, and the shares that a cause promises."""

import coremltools as ct
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from coremltools.optimize import coreml as optimize
from recipe_book import LINKS, Network, convert, faults_of, recipe, saved
from recipe_cases import frozen, normal
from torch import nn

LENGTH = 32
TABLE = frozen(nn.Embedding(LENGTH, 32))


@pytest.fixture
def faults(module_daemon, tmp_path):
    return lambda model: faults_of(
        module_daemon, saved(model, tmp_path / f"m{len(list(tmp_path.iterdir()))}")
    )


@pytest.fixture
def predict(module_daemon, tmp_path):
    return lambda model, name: module_daemon.predict(saved(model, tmp_path / name))


def assert_promise_is_kept(before, after, code):
    (reason,) = (reason for reason in before["reasons"] if reason["code"] == code)
    alone = {
        "ane_percent": reason["ane_percent_if_fixed"],
        "ane_cost_percent": reason["ane_cost_percent_if_fixed"],
    }
    promise = reason.get("together", alone)
    assert promise["ane_cost_percent"] > before["placement"]["by_cost"]["ane"]
    assert after["placement"]["by_count"]["ane"] >= promise["ane_percent"]
    assert after["placement"]["by_cost"]["ane"] >= promise["ane_cost_percent"]
    assert after["reasons"] == []


def test_fixed_shapes_cure_a_flexible_length(faults):
    layer, x = frozen(nn.Linear(32, 32)), normal(1, 16, 32)

    def network(x):
        return layer(x + torch.arange(x.shape[1])[:, None])

    flexible = [ct.TensorType("x", (1, ct.RangeDim(1, 64, default=16), 32), np.float16)]
    before = faults(convert(network, [x], inputs=flexible))

    assert {"int32", "range_shape", "runtime_parameter"} <= before & LINKS["fixed_shapes"]
    assert faults(convert(network, [x], inputs=recipe("fixed_shapes").fixed_inputs({"x": x}))) == set()


def test_a_cache_is_written_with_no_position_in_the_model(faults):
    position_inputs, write_cache = (
        recipe("position_inputs").position_inputs,
        recipe("fixed_cache").write_cache,
    )

    def plain_step(self, x, position):
        x = (x + TABLE(position))[None]
        self.cache[:, :, position[0] : position[0] + 1] = x
        mask = (torch.arange(LENGTH) > position).float().view(1, 1, 1, -1) * -1e4
        return F.scaled_dot_product_attention(x, self.cache, self.cache, mask)

    def cured_step(self, x, place, slot, mask):
        x = (x + place)[None]
        write_cache(self.cache, x, slot)
        return F.scaled_dot_product_attention(x, self.cache, self.cache, mask)

    plain, cured = (Network(step, cache=torch.zeros(1, 1, LENGTH, 32)) for step in (plain_step, cured_step))
    for position, x in enumerate(normal(3, 1, 1, 32)):
        plain_inputs = [x, torch.tensor([position])]
        cured_inputs = [x, *position_inputs(position, TABLE, LENGTH).values()]
        torch.testing.assert_close(cured(*cured_inputs), plain(*plain_inputs))

    assert "int32" in faults(convert(plain, plain_inputs))
    assert faults(convert(cured, cured_inputs)) == set()


def test_a_padded_state_holds_the_same_values(faults):
    layer = frozen(nn.Linear(270, 8))

    def add_up(self, x):
        self.total[:] = self.total + x
        return layer(self.total)

    class Padded(recipe("padded_state").PaddedState):
        def forward(self, x):
            self.write(self.read() + x)
            return layer(self.read())

    plain, cured = Network(add_up, total=torch.zeros(2, 270)), Padded(2, 270)
    for x in normal(2, 2, 270):
        torch.testing.assert_close(cured(x), plain(x))

    assert faults(convert(plain, [x])) == LINKS["padded_state"]
    assert faults(convert(cured, [x])) == set()


def test_a_linear_layer_with_one_row_moves_as_a_conv(predict):
    layer, x = frozen(nn.Linear(2048, 4096)), normal(1, 1, 2048)
    conv = recipe("linear_as_conv").LinearAsConv(layer.weight, layer.bias)

    torch.testing.assert_close(conv(x), layer(x), atol=1e-4, rtol=1e-4)
    before, after = predict(convert(layer, [x]), "plain"), predict(convert(conv, [x]), "cured")
    assert_promise_is_kept(before, after, "batch_one_linear")


@pytest.fixture(scope="module")
def uncompressed():
    return convert(frozen(nn.Linear(64, 64)), [normal(4, 64)])


def test_weights_are_quantized_by_channel(faults, uncompressed):
    by_block = optimize.OptimizationConfig(optimize.OpLinearQuantizerConfig(granularity="per_block"))
    cured = recipe("per_channel_quantization").quantize(uncompressed)

    assert faults(optimize.linear_quantize_weights(uncompressed, by_block)) == {"blockwise_weights"}
    assert "constexpr_blockwise_shift_scale" in str(cured.get_spec())
    assert faults(cured) == set()


def test_a_palette_has_no_scale_for_each_channel(faults, uncompressed):
    scaled = optimize.OpPalettizerConfig(mode="uniform", nbits=6, enable_per_channel_scale=True)
    plain = optimize.palettize_weights(uncompressed, optimize.OptimizationConfig(scaled))
    cured = recipe("grouped_palette").palettize(uncompressed, mode="uniform")

    assert faults(plain) == {"palette_with_channel_scale"}
    assert "constexpr_lut_to_dense" in str(cured.get_spec())
    assert faults(cured) == set()


def test_the_share_that_float32_promises_is_reached(predict):
    conv, x = frozen(nn.Conv2d(64, 64, 3, padding=1)), normal(1, 64, 128, 128)
    network = nn.Sequential(conv, nn.ReLU(), conv)
    wide = {"inputs": [ct.TensorType("x", x.shape, np.float32)], "compute_precision": ct.precision.FLOAT32}
    advised = recipe("float16_conversion").float16_options({"x": tuple(x.shape)}, ["y"])

    before = predict(convert(network, [x], **wide), "plain")
    assert_promise_is_kept(before, predict(convert(network, [x], **advised), "cured"), "float32")


def test_the_share_that_int32_promises_is_reached(predict):
    table, layer = frozen(nn.Embedding(100, 512)), frozen(nn.Linear(512, 512))
    ids, keep = torch.arange(512)[None] % 100, (torch.arange(512)[None] < 500).int()
    additive_mask, rows = recipe("float16_mask").additive_mask, recipe("lookup_outside").look_up(table, ids)

    def attend(x, mask):
        x = layer(x)[:, None]
        return layer(F.scaled_dot_product_attention(x, x, x, mask))

    def plain(ids, keep):
        return attend(table(ids), (1 - keep[:, None, None]).float() * -1e4)

    def cured(rows, keep):
        return attend(rows, additive_mask(keep))

    torch.testing.assert_close(cured(rows, keep.float()), plain(ids, keep))
    before = predict(convert(plain, [ids, keep]), "plain")
    assert_promise_is_kept(before, predict(convert(cured, [rows, keep.float()]), "cured"), "int32")
