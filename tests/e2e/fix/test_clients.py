"""A fix from Python, and from an agent."""

import gc

import aneprof
import coremltools as ct
import pytest
from coremltools.converters.mil import Builder as mb
from fix.fixing import converted, heavy, op_types
from harness import EXAMPLE, TIMEOUT_S
from mcp_server import serving
from python_client import assert_shows, raised


@pytest.fixture
def client(fixer):
    return aneprof.Client(fixer.url)


def test_an_mlmodel_goes_in_and_one_comes_out(client, tmp_path):
    shape = ct.Shape((1, 32, ct.RangeDim(8, 128, default=64), 64))
    spec = mb.TensorSpec((1, 32, shape.symbolic_shape[2], 64))
    model = converted(lambda x: heavy(x), spec, inputs=[ct.TensorType("x", shape)])
    result = aneprof.assert_passed(
        client.fix(model, shapes=[{"x": (1, 32, 64, 64)}, {"x": (1, 32, 96, 64)}], min_os="ios18")
    )

    assert {one.name for one in result.rewrites if one.status == "kept"} == {"fixed_shapes", "float16"}
    assert_shows(result, "Kept float16", "The speed is not known")
    result.save(tmp_path / "fixed.mlpackage")
    assert "exists" in str(raised(aneprof.RequestError, result.save, tmp_path / "fixed.mlpackage"))
    fixed = result.mlmodel
    del result
    gc.collect()
    assert isinstance(fixed, ct.models.MLModel)
    assert len(fixed.get_spec().description.functions) == 2
    assert client.check(fixed).ane_percent > 95

    again = client.fix(fixed)
    assert (again.changed, again.mlmodel is fixed) == (False, True)
    assert "nothing to save" in str(raised(aneprof.RequestError, again.save, tmp_path / "again.mlpackage"))
    assert "no rewrite" in str(raised(aneprof.RequestError, client.fix, model, skip="fp16"))


def test_an_agent_goes_from_the_check_to_a_fixed_model(fixer, tmp_path):
    output = tmp_path / "fixed.mlpackage"
    with serving(fixer) as server:
        assert "Next: Call fix to have" in server.call("check", path=str(EXAMPLE), wait_s=TIMEOUT_S)
        with fixer.queue_held():
            waiting = server.call("fix", path=str(EXAMPLE), output=str(output), wait_s=0)
        assert "Next: Call fix with that id" in waiting
        answer = server.call("fix", path=waiting.split()[1], output=str(output), wait_s=TIMEOUT_S)
        assert answer.startswith("keyword-spotter was rewritten")
        assert "Its speed is not known" in answer.splitlines()[1]
        assert "exists" in server.call("fix", fails=True, path=str(EXAMPLE), output=str(output))
    assert "lstm" not in op_types(output)
