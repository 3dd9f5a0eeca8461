"""Reads the records in which the runtime says where it put each op. Apple keeps their field private."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

DEVICES = {"ANE": "ane", "NEURAL_ENGINE": "ane", "GPU": "gpu", "CPU": "cpu"}


@dataclass
class DebugRecords:
    """Every key and every listed value is an op's id in the model, but for those of the last two fields."""

    devices: dict[int, str] = field(default_factory=dict)
    refusals: dict[int, str] = field(default_factory=dict)
    # The runtime's own interpreter and its delegates number their steps separately.
    ops_of_step: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    ops_of_delegated_step: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))


def plain(value: dict[str, Any]) -> Any:
    """Takes off the wrappers in which Swift encodes an enumeration's cases."""
    ((kind, wrapper),) = value.items()
    inner = wrapper.get("_0")
    return {key: plain(one) for key, one in inner.items()} if kind == "dictionary" else inner


def read_debug_records(text: bytes) -> DebugRecords:
    found = DebugRecords()
    # The interpreter also lists the ops that it hands to a delegate, so the delegates' word comes last.
    for record in sorted(json.loads(text), key=lambda one: not one["identifier"].lower().startswith("odix")):
        backend = record["identifier"].lower()
        for step in record["operations"]:
            notes = [(note["key"], plain(note["value"])) for note in step.get("metadatas", [])]
            ids = {note["value"] for key, note in notes if key == "op_id" and note["type"] == "coreai"}
            by_key = dict(notes)
            if "symbol" in by_key:
                continue
            steps = found.ops_of_step if backend.startswith("odix") else found.ops_of_delegated_step
            steps[step.get("odixId", 0)] |= ids
            if backend.startswith(("odix", "bnns")):
                found.devices |= dict.fromkeys(ids, "cpu")
            elif device := DEVICES.get(str(by_key.get("residency")).strip().upper()):
                found.devices |= dict.fromkeys(ids, device)
            else:
                # The delegate took these ops without saying where they run, so they are not the CPU's.
                for one in ids:
                    if found.devices.get(one) == "cpu":
                        del found.devices[one]
            if message := by_key.get("ane_validation_message"):
                found.refusals |= dict.fromkeys(ids, message)
    return found
