"""Loads one function of a model, and times it."""

import re
import resource
import statistics
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from tempfile import gettempdir
from typing import Any

import coreai.runtime
import ml_dtypes
import numpy as np
from coreai.authoring import AIModelAsset
from coreai.runtime import NDArray

from . import system_cache
from .debug_records import DebugRecords, read_debug_records
from .op_times import OpTimes
from .program import Program

Document = dict[str, Any]

MOST_PROFILED_RUNS = 20
PROFILING_BUDGET_S = 0.3


def options_for(compute_units: str, *, debug: bool) -> Any:
    """Apple's own CPU runtime takes no options. The system's takes only a preference, but for the CPU."""
    options = coreai.runtime.SpecializationOptions
    if not options.is_supported():
        return None
    if compute_units == "cpu_only":
        chosen = options.cpu_only()
    elif compute_units == "all":
        chosen = options.default()
    else:
        kinds = coreai.runtime.ComputeUnitKind
        kind = kinds.gpu() if compute_units == "cpu_and_gpu" else kinds.neural_engine()
        chosen = options.from_preferred_compute_unit_kind(kind)
    return chosen.with_debug(enabled=True) if debug else chosen


def dtype_named(name: str) -> Any:
    return np.dtype(getattr(ml_dtypes, name, name))


class Session:
    def __init__(self) -> None:
        self._resources = AsyncExitStack()
        self._inputs: dict[str, Any] = {}
        self._states: dict[str, Any] = {}
        self._outputs: dict[str, Any] = {}
        self._times = OpTimes()

    async def load(
        self, path: str, function: str, compute_units: str, is_cold: bool, profiles: bool, records: str
    ) -> float:
        """Returns the milliseconds that it took."""
        self._path, self._name = Path(path), function
        options = options_for(compute_units, debug=profiles)
        self._uses_the_system = options is not None
        if self._uses_the_system and is_cold:
            system_cache.clear(system_cache.key_of(self._path))
            if records:
                system_cache.note_use(system_cache.key_of(self._path), Path(records))
        began = time.perf_counter()
        self._asset = AIModelAsset.load(path)
        self._model = await self._resources.enter_async_context(self._asset.executable(options))
        self._function = self._model.load_function(
            function, profiler=self._times.profiler if profiles else None
        )
        return (time.perf_counter() - began) * 1000

    def set_inputs(self, tensors: list[Document]) -> dict[str, list[int]]:
        """Returns the shapes that it had to assume for states."""
        assumed = {}
        for tensor in tensors:
            values = np.fromfile(tensor["file"], dtype_named(tensor["dtype"])).reshape(tensor["shape"])
            self._inputs[tensor["name"]] = NDArray(values)
        # As in Core ML, a state starts as zeros, and then carries over.
        for name in set(self._function.desc.state_names) - set(self._states):
            state = self._function.desc.state_descriptor(name)
            # A cache of variable length gets room for the longest axis of any input.
            room = max((size for tensor in tensors for size in tensor["shape"]), default=1)
            shape = [room if size is None or size < 0 else size for size in state.shape]
            self._states[name] = NDArray(np.zeros(shape, dtype_named(state.dtype)))
            if shape != list(state.shape):
                assumed[name] = shape
        return assumed

    async def time_loop(
        self, warmup_iterations: int, warmup_s: float, least: int, most: int, budget_s: float
    ) -> list[float]:
        """Follows the worker's LoopPlan, and returns milliseconds."""
        function, inputs, states, now = self._function, self._inputs, self._states, time.perf_counter
        outputs = self._outputs
        deadline, done = now() + warmup_s, 0
        while done < warmup_iterations or now() < deadline:
            outputs = await function(inputs, states)
            done += 1
        samples: list[float] = []
        deadline = now() + budget_s
        while len(samples) < least or (len(samples) < most and now() < deadline):
            began = now()
            outputs = await function(inputs, states)
            samples.append(now() - began)
        self._outputs = outputs
        return [seconds * 1000 for seconds in samples]

    def save_outputs(self) -> list[Document]:
        saved: list[Document] = []
        for name in self._function.desc.output_names:
            if not isinstance(self._outputs[name], NDArray):
                continue
            values = self._outputs[name].numpy()
            # The worker has no type of fewer than 16 bits but for bytes.
            if re.match(r"float[48]_|u?int[24]$", values.dtype.name):
                values = values.astype(np.float32)
            file = Path(gettempdir(), f"output-{len(saved)}.bin")
            file.write_bytes(values.tobytes())
            saved.append({"name": name, "dtype": values.dtype.name, "shape": values.shape, "file": str(file)})
        return saved

    def peak_memory(self) -> int:
        if sys.platform == "darwin":
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        # On Linux, a spawned child's ru_maxrss starts at its parent's peak.
        (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return int(kibibytes) * 1024

    async def plan(self) -> Document:
        plan: Document = {"operations": [], "gaps": []}
        if self._uses_the_system:
            folders = [self._path, *system_cache.entries_of(system_cache.key_of(self._path))]
            plan["ane_regions"] = system_cache.count_ane_regions(folders)
        if self._path.suffix != ".aimodel":
            return plan
        try:
            records = read_debug_records(self._model._debug_infos)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            records = DebugRecords()
            plan["gaps"].append(f"{type(error).__name__}: {error}")
        ops = Program(self._asset).ops_of(self._name)
        runs: list[dict[str, float]] = []
        deadline = time.perf_counter() + PROFILING_BUDGET_S
        while len(runs) < 2 or (len(runs) <= MOST_PROFILED_RUNS and time.perf_counter() < deadline):
            await self._function(self._inputs, self._states)
            runs.append(self._times.take(ops, records))
        for op in ops:
            devices = [records.devices[one] for one in op.ids if one in records.devices]
            # The first run is left out, because it allocates memory.
            times = [run[op.name] for run in runs[1:] if op.name in run]
            # A composite op is on the Neural Engine only if all of its parts are.
            device = min(devices, key=["cpu", "gpu", "ane"].index, default=None)
            plan["operations"].append(
                {
                    "name": op.name,
                    "type": op.type,
                    "device": device if self._uses_the_system else "cpu",
                    "time_ms": statistics.median(times) if times else None,
                    "refusal": next(
                        (records.refusals[one] for one in sorted(op.ids) if one in records.refusals), None
                    ),
                }
            )
        return plan
