"""The plain form of a case has its finding. The cured form has none, and converted it computes the same."""

from copy import deepcopy

import pytest
import torch
from recipe_book import convert, recipe
from recipe_cases import frozen, normal
from recipe_cases_of_rules import IN_A_RUN, IN_THE_GRAPH
from recipe_trial import Trial, assert_alike
from torch import nn

# This chip has every fault that these cases show.
OLD_CHIP = ("--chip", "m1")


@pytest.fixture
def trial(module_daemon, tmp_path):
    return Trial(module_daemon, tmp_path)


def name_of(case):
    return case.recipe


def converted(case, is_cured):
    """Returns the model and its inputs. The function hides a layer's buffers, which would become states."""
    function, inputs = case.form(is_cured)
    return convert(lambda *inputs: function(*inputs), inputs), inputs


@pytest.mark.parametrize("case", [case for case in IN_THE_GRAPH if case.fault], ids=name_of)
def test_the_graph_of_a_plain_form_has_the_fault(trial, case):
    assert case.fault in trial.answered_by(case.recipe, converted(case, is_cured=False)[0])


@pytest.mark.parametrize("case", IN_THE_GRAPH + IN_A_RUN, ids=name_of)
def test_a_cured_form_converts_to_a_sound_model_that_computes_the_same(trial, case):
    trial.assert_cured(*converted(case, is_cured=True), [case.plain(*case.inputs)])


@pytest.mark.parametrize("case", IN_A_RUN, ids=name_of)
def test_a_run_finds_the_fault_in_the_plain_form_only(trial, case):
    (plain, inputs), (cured, _) = converted(case, is_cured=False), converted(case, is_cured=True)

    assert case.fault in trial.answered_by(case.recipe, plain, *OLD_CHIP, inputs=inputs)
    assert trial.findings(cured, *OLD_CHIP, inputs=inputs) == set()


def test_a_norm_is_folded_before_its_variance_overflows(trial):
    norm, x = frozen(nn.BatchNorm2d(2)), normal(1, 2, 4, 4) * 1e3
    norm.running_var.fill_(1e6)
    norm.running_mean.fill_(300)
    halved, folded_norm = deepcopy(norm).half().float(), recipe("folded_batch_norm").folded_norm

    assert trial.answered_by("folded_batch_norm", convert(lambda x: halved(x), [x])) == {"infinite_weight"}
    trial.assert_cured(convert(lambda x: folded_norm(norm, x), [x]), [x], [norm(x)])


def test_a_scaled_input_suits_int8_weights(trial):
    layer, x = frozen(nn.Linear(64, 64)), torch.linspace(-8000, 8000, 128).view(2, 64)
    scaled_linear = recipe("scaled_linear_input").scaled_linear
    plain, cured = (
        recipe("per_channel_quantization").quantize(convert(network, [x]))
        for network in (layer, lambda x: scaled_linear(layer, x))
    )

    assert trial.answered_by("scaled_linear_input", plain, inputs=[x]) == {"int8_weight_ceiling"}
    assert trial.findings(cured, inputs=[x]) == set()
    trial.assert_cured(cured, [x], [layer(x)])


def test_a_long_signal_is_convolved_in_windows(trial):
    conv, signal = frozen(nn.Conv1d(2, 2, 5, 3, dilation=2)), normal(1, 2, 20000)
    windows = recipe("signal_windows").cut_signal(conv, signal)

    assert_alike(torch.cat([conv(window) for window in windows], dim=-1), conv(signal))
    assert "long_strided_conv" in trial.answered_by("signal_windows", convert(conv, [signal]), *OLD_CHIP)
    trial.assert_cured(convert(conv, windows[:1]), windows[:1], [conv(windows[0])], *OLD_CHIP)
