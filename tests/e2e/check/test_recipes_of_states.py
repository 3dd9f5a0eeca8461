"""The recipes that declare, write and clear a state."""

import coremltools as ct
import numpy as np
import pytest
import torch
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import types
from recipe_book import Network, convert, recipe
from recipe_cases import normal
from recipe_trial import Trial


@pytest.fixture
def trial(module_daemon, tmp_path):
    return Trial(module_daemon, tmp_path)


def with_state(step):
    """A profile predicts many times, so the steps keep a maximum, which repeating does not change."""
    return Network(step, peak=torch.zeros(2, 32))


def test_a_state_is_read_again_for_the_output(trial):
    x, write_state = normal(2, 32), recipe("state_read_again").write_state

    def plain(self, x):
        peak = torch.maximum(self.peak, x)
        self.peak[:] = peak
        return peak

    def cured(self, x):
        return write_state(self.peak, torch.maximum(self.peak, x))

    before, after = with_state(plain), with_state(cured)
    for step in normal(2, 2, 32):
        torch.testing.assert_close(after(step), before(step))

    assert trial.answered_by("state_read_again", convert(before, [x])) == {"state_source_is_output"}
    trial.assert_cured(convert(after, [x]), [x], [x.relu()])


def test_a_state_is_cleared_by_an_input(trial):
    x, clear, reset_state = normal(2, 32), torch.zeros(1), recipe("state_reset_by_input").reset_state

    def plain(self, x):
        y = self.total + x
        self.total[:] = 0
        return y

    def cured(self, x, keep):
        y = self.total + x
        reset_state(self.total, keep)
        return y

    before, after = (Network(step, total=torch.ones(2, 32)) for step in (plain, cured))
    for step in normal(2, 2, 32):
        torch.testing.assert_close(after(step, clear), before(step))

    # A traced assignment becomes a slice_update of the state, so only the builder writes the constant itself.
    specs = [Builder.TensorSpec(x.shape, types.fp16), Builder.StateTensorSpec(x.shape, types.fp16)]

    @Builder.program(specs, opset_version=ct.target.iOS18)
    def written(x, total):
        return Builder.add(
            x=x, y=Builder.coreml_update_state(state=total, value=np.zeros(x.shape, np.float16))
        )

    faulty = ct.convert(written, minimum_deployment_target=ct.target.iOS18)
    assert trial.answered_by("state_reset_by_input", faulty) == {"state_written_with_constant"}
    trial.assert_cured(convert(after, [x, clear]), [x, clear], [x])


def test_states_are_declared_from_the_buffers(trial):
    def step(self, x):
        self.peak[:] = torch.maximum(self.peak, x)
        return self.peak * 2

    network, x = with_state(step).eval(), normal(2, 32)
    cured = ct.convert(
        torch.jit.trace(network, x, check_trace=False),
        inputs=[ct.TensorType("x", x.shape, np.float16)],
        states=recipe("declared_states").state_types(network, ["peak"]),
        minimum_deployment_target=ct.target.iOS18,
    )

    trial.assert_cured(cured, [x], [x.relu() * 2])
