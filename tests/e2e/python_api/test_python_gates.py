"""Gates in the Python client: what was not checked is never a pass."""

import aneprof
import coremltools as ct
import pytest
from coremltools.converters.mil import Builder
from harness import EXAMPLE, QUICK, ROOT
from python_client import QUICK_PAIRS, raised, views
from sample_models import coreml_models
from sample_models.model_builders import save_products

pytestmark = pytest.mark.usefixtures("home")


def statuses(result):
    return [(gate.name, gate.status, gate.accepted_by) for gate in result.gates]


def assert_leads_with(result, words):
    assert [view[: len(words)] for view in views(result)] == [words] * 2


def first_line_of_failure(assertion, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        assertion(*arguments, **options)
    return str(caught.value).splitlines()[0]


def test_a_comparison_leads_with_its_worst_gate_and_passes_only_if_all_do(client, home):
    def compare(**options):
        return client.compare(small, large, **QUICK_PAIRS, **options)

    small, large = save_products(home / "small.onnx", 1), save_products(home / "large.onnx", 9)
    gates = ["ane_percent", "size_bytes"]
    failed = compare(gates=gates)
    assert statuses(failed) == [("size_bytes", "failed", None), ("ane_percent", "unchecked", None)]
    assert_leads_with(failed, "The size_bytes gate failed. It went from")
    line = first_line_of_failure(aneprof.assert_passed, failed)
    assert (
        line.startswith("large: The size_bytes gate failed."),
        "ane_percent gate is unchecked" in line,
    ) == (
        True,
        True,
    )

    unchecked = compare(gates=gates, accept="size_bytes")
    assert statuses(unchecked) == [("ane_percent", "unchecked", None), ("size_bytes", "passed", "request")]
    assert_leads_with(unchecked, "The ane_percent gate is unchecked.")
    assert "The ane_percent gate is unchecked" in first_line_of_failure(aneprof.assert_passed, unchecked)

    accepted = compare(gates=["size_bytes"], accept=["size_bytes"])
    assert_leads_with(accepted, "The size_bytes gate is accepted.")
    assert aneprof.assert_passed(accepted) is accepted
    assert (failed.passed, unchecked.passed, accepted.passed) == (False, False, True)
    assert "nothing was checked" in first_line_of_failure(aneprof.assert_passed, compare(gates=[]))


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"min_snr_db": 1}, "passed"),
        ({"min_snr_db": 500}, "failed"),
        ({"min_snr_db": 1, "compute_units": ["cpu_only", "cpu_and_neural_engine"]}, "unchecked"),
    ],
)
def test_a_profiles_accuracy_gate_agrees_with_the_daemons_report(client, module_daemon, options, status):
    result = client.profile(EXAMPLE, **QUICK, **options)
    assert (statuses(result), result.passed) == ([("accuracy", status, None)], status == "passed")
    assert_leads_with(result, "The accuracy gate")
    if status == "passed":
        assert aneprof.assert_passed(result) is result
    else:
        assert status in first_line_of_failure(aneprof.assert_passed, result)
        report = module_daemon.get(f"/v1/jobs/{result.job_id}/report?format=text").body.decode()
        assert report.splitlines()[0].replace("keyword-spotter: ", "") == str(result).splitlines()[0]


def test_a_profile_without_a_gate_does_not_pass(client):
    result = client.profile(EXAMPLE, accuracy=True, **QUICK)
    assert (result.gates, result.passed) == ((), None)
    assert "Give min_snr_db=" in first_line_of_failure(aneprof.assert_passed, result)
    with pytest.raises(TypeError, match="use assert_on_ane"):
        aneprof.assert_passed(EXAMPLE)


@pytest.fixture(scope="module")
def three_functions(tmp_path_factory):
    """Only its default function stays on the Neural Engine."""
    folder = tmp_path_factory.mktemp("functions")
    slow = coreml_models.convert(lambda x: Builder.cumsum(x=x, axis=1), Builder.TensorSpec((1, 4)))
    descriptor = ct.utils.MultiFunctionDescriptor()
    descriptor.add_function(str(ROOT / "examples/ane-check.mlpackage"), "main", "fast")
    for name in ("slow", "slower"):
        descriptor.add_function(str(coreml_models.save(slow, folder / f"{name}.mlpackage")), "main", name)
    descriptor.default_function_name = "fast"
    ct.utils.save_multifunction(descriptor, str(folder / "three.mlpackage"))
    return folder / "three.mlpackage"


def loaded(path, function=None):
    return ct.models.MLModel(str(path), function_name=function, skip_model_load=True)


def test_a_fallback_says_which_function_it_covers_and_the_assertion_covers_all(client, three_functions):
    result = client.fallback(three_functions)
    assert (result.function, result.other_functions, result.ane_percent) == ("fast", ("slow", "slower"), 100)
    for view in views(result):
        assert "covers only the function fast. The model also has slow, slower" in view
    assert "leaves slow, slower unchecked" in first_line_of_failure(aneprof.assert_on_ane, result)
    for model in (three_functions, loaded(three_functions)):
        line = first_line_of_failure(aneprof.assert_on_ane, model, url=client.url)
        assert line.startswith("three, function slow (predicted) has 0.0% of its ops on the ANE")
        assert aneprof.assert_on_ane(model, url=client.url, max_cpu_ops=9).function == "fast"
        assert aneprof.assert_on_ane(client.fallback(model, function="fast")).function == "fast"


def test_a_comparison_runs_the_function_that_either_model_was_loaded_for(client, three_functions):
    base = loaded(three_functions, "slow")
    assert client.compare(base, three_functions, **QUICK_PAIRS).raw["request"]["function"] == "slow"
    error = raised(aneprof.RequestError, client.compare, base, loaded(three_functions, "slower"))
    assert "Name it as function=" in str(error)


def test_a_loaded_models_default_function_does_not_vouch_for_its_others(client, three_functions, home):
    descriptor = ct.utils.MultiFunctionDescriptor(str(three_functions))
    descriptor.remove_function("slower")
    descriptor.default_function_name = "fast"
    ct.utils.save_multifunction(descriptor, str(home / "two.mlpackage"))
    floors = {"predict_ms": {"percent": 10_000}}
    result = client.compare(
        loaded(home / "two.mlpackage"), loaded(three_functions), floors=floors, **QUICK_PAIRS
    )
    assert ("function" in result.raw["request"], statuses(result)) == (
        False,
        [
            ("predict_ms", "unchecked", None),
            ("outputs", "unchecked", None),
            ("placement", "passed", None),
            ("check", "passed", None),
        ],
    )
