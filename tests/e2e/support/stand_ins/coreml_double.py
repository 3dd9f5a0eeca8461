"""Directs the Core ML test double of tests/apple, which a real worker loads in place of the frameworks."""

import json

from harness import EXAMPLE, ROOT
from sample_models.model_card import model_card

LIBRARY = ROOT / "build/double/libcoreml_double.so"
SETTINGS = ["all", "cpu_only", "cpu_and_gpu", "cpu_and_neural_engine"]
ANE_SETTINGS = ["all", "cpu_and_neural_engine"]
ON_CPU = {"compute_units": ["cpu_only"]}
ON_ANE = {"compute_units": ["cpu_and_neural_engine"]}


def fault(at, do, text="", units=None):
    """`at` is a step that the double passes to Misbehave, and scenario.m lists what it can `do`."""
    return {"at": at, "do": do, "text": text} | ({"units": units} if units else {})


def by_setting(job):
    return {measurement["compute_units"]: measurement for measurement in job["result"]["measurements"]}


def warnings_of(measurement):
    return {warning["code"]: warning["message"] for warning in measurement["warnings"]}


class CoreMlDouble:
    def __init__(self, home):
        home.mkdir()
        self.home = home
        self.temporary = home / "T"
        self.cache = home / "Library/Caches/aneprof-worker/com.apple.e5rt.e5bundlecache"
        self.environment = {
            "CFFIXED_USER_HOME": str(home),
            "ANEPROF_COREML_DOUBLE": str(LIBRARY),
            "ANEPROF_COREML_SCENARIO": str(home / "scenario.json"),
        }
        self.scenario = {
            "home": str(home),
            "devices": ["ane", "gpu", "cpu"],
            "thermal_state": 0,
            "low_power_mode": False,
            "power_source": "AC Power",
        }
        self.expect(EXAMPLE)

    def set(self, **changes):
        """Each worker reads the scenario as it starts."""
        self.scenario |= changes
        (self.home / "scenario.new").write_text(json.dumps(self.scenario))
        (self.home / "scenario.new").replace(self.home / "scenario.json")

    def expect(self, model):
        self.set(model=model_card(model))

    def plan(self, operations):
        """Gives the model other ops. One without a name gets one from its place."""
        program = [{"outputs": [f"op_{place}"], "blocks": []} | one for place, one in enumerate(operations)]
        self.set(model=self.scenario["model"] | {"structure": {"program": {"main": program}}})

    def change_op(self, name, **changes):
        operations = self.scenario["model"]["structure"]["program"]["main"]
        assert any(name in one["outputs"] for one in operations)
        self.plan([one | changes if name in one["outputs"] else one for one in operations])

    def reject_with(self, messages):
        self.plan(
            [
                {"type": "ios17.relu", "supported": ["cpu"], "weight": 0.01, "refusal": text}
                for text in messages
            ]
        )

    def journal(self, event):
        lines = (self.home / "journal").read_text().splitlines()
        return [entry for entry in map(json.loads, lines) if entry["event"] == event]

    def inputs_seen(self):
        return self.journal("predict")[-1]["inputs"]

    def leftovers(self):
        return [
            *self.temporary.glob("*.mlmodelc"),
            *self.temporary.glob("*/mpsgraph-*"),
            *self.cache.glob("*/*/*"),
        ]

    def compiled_programs(self):
        return sorted((self.home / "aned").iterdir())

    def program_folders(self):
        return list(self.temporary.glob("*_*_*"))

    def profile(self, daemon, model, **options):
        self.expect(model)
        return daemon.profile(model, engine="coreml", **options)
