"""Gathers the profiler's intervals, and shares them out among the model's ops."""

import itertools
import json
import threading
from collections import defaultdict
from typing import Any

from coreai.runtime import Profiler

from .debug_records import DebugRecords
from .program import Op

LONGEST_WAIT_S = 10
Step = tuple[int, int | None]


class OpTimes:
    def __init__(self) -> None:
        self.profiler = Profiler(self._note, self._begin, self._end)
        # The runtime calls back from threads of its own, and may do so after a prediction has returned.
        self._changed = threading.Condition()
        self._numbers = itertools.count(1)
        self._open: dict[int, int] = {}
        self._nanoseconds: dict[Step, int] = defaultdict(int)
        self._members: dict[Step, list[int]] = {}

    def take(self, ops: list[Op], records: DebugRecords) -> dict[str, float]:
        """Returns each op's milliseconds since the last call. Ops that ran as one step share its time."""
        with self._changed:
            self._changed.wait_for(lambda: not self._open, LONGEST_WAIT_S)
            steps, self._nanoseconds = self._nanoseconds, defaultdict(int)
        owners = {one: op.name for op in ops for one in op.ids}
        times: dict[str, float] = defaultdict(float)
        for (step, delegated), nanoseconds in steps.items():
            if delegated is None:
                ids = records.ops_of_step[step]
            else:
                members = self._members.get((step, delegated), [delegated])
                ids = {one for member in members for one in records.ops_of_delegated_step[member]}
            names = {owners[one] for one in ids if one in owners}
            for name in names:
                times[name] += nanoseconds / 1e6 / len(names)
        return times

    def _note(self, event: Any) -> None:
        data, step = json.loads(event.encoded_data or "{}"), step_of(event)
        with self._changed:
            if "compileIdGroup" in data:
                self._members[step] = data["compileIdGroup"].get("members", [])
            if "interval" in data and event.phase == "inference":
                self._nanoseconds[step] += data["interval"]["duration"]

    def _begin(self, event: Any) -> int:
        with self._changed:
            number = next(self._numbers)
            self._open[number] = event.timestamp
            return number

    def _end(self, event: Any, number: int) -> None:
        with self._changed:
            began = self._open.pop(number, None)
            # The intervals of whole functions enclose those of their ops.
            if began is not None and event.phase == "inference" and not event.event_id.startswith("Function"):
                self._nanoseconds[step_of(event)] += event.timestamp - began
            self._changed.notify_all()


def step_of(event: Any) -> Step:
    return event.compile_ids.id, event.compile_ids.delegate_id
