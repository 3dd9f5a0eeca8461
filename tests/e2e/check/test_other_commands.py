"""No other command contradicts the check, and every client can ask for it."""

import json

import aneprof
import coremltools as ct
import numpy as np
import pytest
import torch
from coremltools.converters.mil import Builder
from harness import QUICK, QUICK_FLAGS, WAIT, run_cli
from sample_models.coreml_models import convert, save
from team import copy_model, every_gate_of, why

BRIEFLY = ["--pairs=2", "--iterations=2", "--warmup-s=0"]


@pytest.fixture
def hazard(shared):
    return lambda name, side="bad": shared / f"cases/hazards/{name}/{side}.mlpackage"


def test_a_model_that_will_not_load_has_no_share_and_passes_no_gate(module_daemon, hazard):
    bad, good = hazard("int32-linear"), hazard("int32-linear", "good")
    report = module_daemon.cli("fallback", bad, "--min-ane-percent=0", status=3).stdout
    assert ("linear_on_int32" in report, "%" in report.partition("Dashboard")[0]) == (True, False)
    assert module_daemon.predict(bad)["placement"]["by_count"]["ane"] == 0
    assert module_daemon.cli("profile", bad, *QUICK_FLAGS, status=3).stdout.startswith(
        "The check gate failed."
    )
    result = module_daemon.profile(bad, max_size_bytes=1e9)["result"]
    assert (every_gate_of(result), "predicted" in result) == (
        {"check": "failed", "max_size_bytes": "unchecked"},
        False,
    )
    comparison = module_daemon.compare(good, bad, pairs=2, gates=["size_bytes"])["result"]["comparison"]
    assert ("passed" in every_gate_of(comparison).values(), "predicted" in comparison["diff"]) == (
        False,
        False,
    )
    with pytest.raises(AssertionError, match="will not load"):
        aneprof.assert_on_ane(bad, min_ane_percent=0, url=module_daemon.url)


def test_a_doubt_about_the_whole_model_leaves_its_placement_unchecked(module_daemon, hazard):
    bad, good = hazard("palette-channel-scale"), hazard("palette-channel-scale", "good")
    module_daemon.cli("fallback", good, "--min-ane-percent=90")
    assert "Warning:" in module_daemon.cli("fallback", bad, "--min-ane-percent=90", status=5).stdout
    for base, status in ((good, 5), (bad, 0)):
        module_daemon.cli("compare", base, bad, "--gate=placement", *BRIEFLY, status=status)


@pytest.mark.costly
def test_a_suite_fails_for_an_error_that_only_a_run_shows_unless_the_base_has_it(team, hazard):
    def put(side):
        team.remove("models/net")
        copy_model(hazard("residual-sum-overflow", side), team.path("models/net"))
        return team.commit()

    team.start('models/net\ngates = ["check"]')
    put("good")
    team.batch()
    team.branch()
    put("bad")
    assert "activation_overflow" in why(team.batch(status=3), "check")
    assert "### Findings" in team.suite("--format=markdown", status=3).stdout


def test_an_error_that_the_base_has_too_passes(module_daemon, shared):
    nan = shared / "cases/gates/nan.mlpackage"
    gates = module_daemon.compare(nan, nan, pairs=2, gates=["check"])["result"]["comparison"]
    assert every_gate_of(gates) == {"check": "passed"}


def test_the_cost_counts_as_well_as_the_ops(module_daemon, shared):
    done = module_daemon.cli(
        "fallback", shared / "cases/other/lstm-heavy.mlpackage", "--min-ane-percent=95", status=3
    )
    assert "of its cost on the ANE" in done.stderr
    assert float(done.stdout.splitlines()[1].partition("%")[0]) < 10


def test_what_was_not_checked_is_no_pass_unless_it_was_not_asked_for(module_daemon, shared, relu):
    weightless = shared / "models/minilm"
    check = module_daemon.cli_json("model-check", "check", weightless, status=5)
    assert (check["passed"], [gap["what"] for gap in check["not_checked"]]) == (False, ["numbers"])
    assert "Only an ML Program" in module_daemon.cli("check", relu, status=5).stdout
    whole = shared / "cases/gates/good.mlpackage"
    assert module_daemon.cli_json("model-check", "check", whole, "--graph-only")["not_checked"][0][
        "by_choice"
    ]
    assert module_daemon.cli_json("model-check", "check", whole)["not_checked"] == []


def test_real_inputs_turn_a_fault_of_the_run_into_an_error(module_daemon, hazard, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((1, 16, 128), np.float32))
    module_daemon.cli("check", hazard("rmsnorm-overflow"))
    done = module_daemon.cli("check", hazard("rmsnorm-overflow"), "--input", f"x={tmp_path}/x.npy", status=3)
    assert done.stdout.startswith("bad will give wrong numbers")


def test_a_prediction_is_for_the_given_shape_and_system(module_daemon, hazard, shared):
    small, large = (
        module_daemon.cli_json("fallback", "fallback", hazard("range-shape"), f"--shape=x=1,16,{size},{size}")
        for size in (128, 256)
    )
    assert [one["work"]["multiply_adds"] for one in (small, large)] == [
        3 * 16 * 16 * 9 * n * n for n in (128, 256)
    ]
    assert "takes" in module_daemon.cli("check", hazard("range-shape"), "--shape=x=1,3,8,8", status=2).stderr
    assert (
        "opset_newer_than_system"
        in module_daemon.cli("check", hazard("range-shape"), "--os=macos14", status=3).stdout
    )
    masks = shared / "recordings/m5pro-masks/graphs/mask-chain.mlpackage"
    assert any("Older systems reject logical_and" in note for note in module_daemon.predict(masks)["notes"])


def test_every_function_is_covered(module_daemon, shared):
    others = module_daemon.predict(shared / "cases/other/three-functions.mlpackage")["other_function_shares"]
    assert {one["name"]: one["causes"] for one in others} == {
        "prefill": ["unsupported_op"],
        "write_state": [],
    }


def test_a_phone_s_chip_has_its_mac_s_rules_with_less_confidence(module_daemon, tmp_path):
    model = save(convert(lambda x: Builder.sin(x=x), Builder.TensorSpec((1, 8))), tmp_path / "sin.mlpackage")
    sines = [
        module_daemon.predict(model, chip=chip, ops=True)["operations"][1] for chip in ("m2", "a15", "a17")
    ]
    assert [(op["ane_supported"], op["confidence"]) for op in sines] == [
        (False, "high"),
        (False, "medium"),
        (True, "medium"),
    ]


def test_the_shapes_that_coremltools_declares_after_a_select_are_no_error(module_daemon, tmp_path):
    def body(x, y):
        return Builder.relu(x=Builder.select(cond=Builder.greater(x=x, y=0.5), a=y, b=Builder.tanh(x=y)))

    model = convert(body, Builder.TensorSpec((3, 4)), Builder.TensorSpec((1, 4)))
    check = module_daemon.cli_json(
        "model-check", "check", save(model, tmp_path / "s.mlpackage"), "--graph-only"
    )
    assert check["findings"] == []


def test_a_gather_is_charged_for_the_rows_that_it_returns(module_daemon, tmp_path):
    def body(row):
        return Builder.gather(x=np.arange(64_000, dtype=np.float32).reshape(1000, 64), indices=row, name="y")

    model = save(
        convert(body, Builder.TensorSpec((1,), ct.converters.mil.mil.types.int32)), tmp_path / "g.mlpackage"
    )
    assert module_daemon.predict(model)["work"]["bytes"] < 1000


class Speller(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.text_side = torch.nn.ModuleDict({"letters": torch.nn.Embedding(50, 8)})
        self.head = torch.nn.Linear(8, 8)

    def forward(self, ids):
        return self.head(self.text_side["letters"](ids))


def test_ops_are_traced_to_their_modules_and_to_the_converter(module_daemon, tmp_path):
    traced = torch.jit.trace(Speller().eval(), torch.zeros(1, 4, dtype=torch.int32))
    inputs = [ct.TensorType("ids", (1, 4), np.int32)]
    model = ct.convert(traced, inputs=inputs, minimum_deployment_target=ct.target.iOS17, skip_model_load=True)
    from_scopes = aneprof.fallback(model, ops=True, url=module_daemon.url).raw
    from_names = module_daemon.predict(save(model, tmp_path / "speller.mlpackage"), ops=True)
    for report, table in ((from_scopes, "letters"), (from_names, "text_side_letters")):
        modules = {op["type"]: op.get("module") for op in report["operations"]}
        assert (modules["gather"], modules["linear"]) == (table, "head")
        assert {op["type"] for op in report["operations"] if not op.get("added_by_converter")} == {
            "gather",
            "linear",
        }


@pytest.fixture
def large(tmp_path):
    weights = np.random.default_rng(0).normal(0, 0.03, (1024, 1024)).astype(np.float32)
    model = convert(lambda x: Builder.linear(x=x, weight=weights), Builder.TensorSpec((128, 1024)))
    return save(model, tmp_path / "large.mlpackage")


@pytest.mark.parametrize("client", ["cli", "python"])
def test_a_prediction_sends_no_weights_and_the_model_keeps_its_id(daemon, relay, large, client):
    if client == "cli":
        report = json.loads(run_cli("--url", relay.url, "fallback", large, "--json").stdout)
    else:
        report = relay.client.fallback(large).raw
    assert sum(len(call.body) for call in relay.calls) < 20_000
    model = report["model"]["id"]
    daemon.restart()
    assert daemon.get(f"/v1/models/{model}").json()["weights_withheld"]
    assert (
        "Send the model again"
        in daemon.post("/v1/jobs", QUICK | {"model": {"id": model}}).json(422)["detail"]
    )

    check = aneprof.check(large, url=daemon.url)
    assert (check.passed, check.model.id, check.raw["samples"] > 1) == (True, model, True)
    assert daemon.post("/v1/jobs", QUICK | {"model": {"id": model}}, WAIT).json()["state"] == "succeeded"
    daemon.cli("fallback", large)
    assert daemon.get(f"/v1/models/{model}").json()["runnable"]


def test_a_mac_gets_the_weights_to_measure_the_fallback(mac, double, large):
    double.expect(large)
    assert mac.cli_json("fallback", "fallback", large)["source"] == "measured"


def test_only_weights_can_be_withheld(module_daemon):
    file = {"path": "Manifest.json", "digest": module_daemon.put_blob(b"{}")}
    graph = {"path": "Data/com.apple.CoreML/model.mlmodel", "digest": "sha256:" + "0" * 64, "size_bytes": 1}
    reply = module_daemon.post("/v1/models", {"name": "m.mlpackage", "files": [file], "withheld": [graph]})
    assert "`weights` folder" in reply.problem(400, "invalid_request")


def test_python_gives_the_findings_and_their_recipes(module_daemon, hazard):
    check = aneprof.check(hazard("replicate-pad-3d"), url=module_daemon.url)
    (finding,) = check.findings
    assert (check.passed, finding.code, finding.severity) == (False, "pad_outside_last_two_axes", "error")
    assert "torch.cat" in str(check)
    with pytest.raises(AssertionError, match="The check gate failed"):
        aneprof.assert_passed(check)
