"""Makes Apple's CPU runtime answer as we believe the Core AI of macOS 27 does.

It runs inside the engine's Python. The form of the records comes from coreai-torch's parser, since no
recording from a Mac is public. A tanh is refused for the Neural Engine.
"""

import json
import os
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

import coreai.runtime
from coreai.authoring import AIModelAsset

real_executable = AIModelAsset.executable


class Options:
    def __init__(self, preferred):
        self.preferred, self.debug = preferred, False

    def with_debug(self, *, enabled):
        self.debug = enabled
        return self


def wrapped(value):
    if isinstance(value, dict):
        return {"dictionary": {"_0": {key: wrapped(one) for key, one in value.items()}}}
    return {"string" if isinstance(value, str) else "integer": {"_0": value}}


def delegated(asset, preferred):
    from runner.program import Program

    for op in Program(asset).ops_of("main"):
        notes = [("op_id", {"type": "coreai", "value": one}) for one in op.ids]
        is_refused = preferred != "GPU" and op.type == "tanh"
        notes.append(("residency", "GPU" if is_refused else preferred))
        if is_refused:
            notes.append(("ane_validation_message", "Incompatible element type for ANE: expected fp16"))
        yield {"odixId": 1, "metadatas": [{"key": key, "value": wrapped(value)} for key, value in notes]}


@asynccontextmanager
async def executable(asset, options):
    key = (Path(asset.path) / "main.hash").read_bytes().hex()
    entry = Path.home() / "Library/Caches/coreai-cache/26A1/python" / key
    with (Path.home() / "loads").open("a") as log:
        print(options.preferred, "warm" if entry.exists() else "cold", file=log)
    entry.mkdir(parents=True, exist_ok=True)
    regions = "main_ANE_region_0 main_ANE_region_1 main_ANE_region_0" if options.preferred == "ANE" else ""
    (entry / "specialized_model_1.mpsgraph").write_text(f"main_GPU_region_0 {regions}")
    async with real_executable(asset) as model:
        records = json.loads(model._debug_infos)
        if options.preferred != "CPU":
            records.insert(
                0, {"identifier": "mps_op_id", "operations": list(delegated(asset, options.preferred))}
            )
        loaded = SimpleNamespace(load_function=model.load_function)
        if options.debug and "STAND_IN_HAS_NO_RECORDS" not in os.environ:
            loaded._debug_infos = json.dumps(records).encode()
        yield loaded


AIModelAsset.executable = executable
coreai.runtime.IS_A_TEST_DOUBLE = True
coreai.runtime.ComputeUnitKind = SimpleNamespace(gpu=lambda: "GPU", neural_engine=lambda: "ANE")
coreai.runtime.SpecializationOptions = SimpleNamespace(
    is_supported=lambda: True,
    cpu_only=lambda: Options("CPU"),
    default=lambda: Options("ANE"),
    from_preferred_compute_unit_kind=Options,
)
