"""What a rewrite is told, and the model that it works on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import coremltools as ct
from coremltools.converters.mil.mil import Function, Operation, Program, Var
from coremltools.converters.mil.mil.passes.pass_registry import PASS_REGISTRY

from .package import Package
from .rebuild import Rebuild, Rule
from .weights import Unsuitable


class Declined(Exception):
    """The rewrite cannot be made, for a reason that the user can read."""


@dataclass(frozen=True)
class Task:
    """The fields are those of RewriteRequest, in the worker. Mappings go by the name of the function."""

    codes: list[str] = field(default_factory=list)
    flagged: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    functions: list[dict[str, Any]] = field(default_factory=list)
    extremes: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    hints: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    newest_version: int = 0

    @classmethod
    def from_request(cls, request: Mapping[str, Any]) -> Self:
        return cls(**{one.name: request[one.name] for one in fields(cls)})


class Edit:
    """The dictionaries of names and sentences are sets that keep their order."""

    def __init__(self, source: Package, task: Task) -> None:
        self.package = source.copy()
        self.task = task
        self.parts: dict[str, Package] = {}
        self.ops: dict[str, None] = {}
        self.limits: dict[str, None] = {}
        self.obstacles: dict[str, None] = {}
        self.changes_the_interface = False

    @property
    def version(self) -> int:
        return int(self.package.spec.specificationVersion)

    def limit(self, sentence: str) -> None:
        """Tells the user of inputs that are no longer valid, or of another price of the rewrite."""
        self.limits[sentence] = None

    def replace(self, rule: Rule, *op_types: str) -> None:
        """Offers the rule every op of these types, or every op at all."""
        self.replace_by_function(
            lambda *_: lambda op, new: rule(op, new) if not op_types or op.op_type in op_types else None
        )

    def replace_flagged(self, rule: Rule, *op_types: str) -> None:
        """Offers it only the ops that the check or the prediction named, which know the chip's limits."""
        flagged = set(self.task.flagged)
        self.replace(lambda op, new: rule(op, new) if op.name in flagged else None, *op_types)

    def replace_by_function(self, rule_for: Callable[[str, Function], Rule | None]) -> None:
        for name, function in list(self.package.functions.items()):
            if rule := rule_for(name, function):
                self.package.functions[name] = self.rebuild(function, rule)

    def rebuild(
        self, function: Function, rule: Rule, shapes: Mapping[str, Sequence[int]] | None = None
    ) -> Function:
        def rule_or_copy(op: Operation, new: Rebuild) -> Var | Sequence[Var] | None:
            try:
                return rule(op, new)
            except Unsuitable as reason:
                self.obstacles[str(reason)] = None
                return None

        new = Rebuild(rule_or_copy, self.version)
        rebuilt = new.function(function, shapes)
        self.ops |= dict.fromkeys(new.replaced)
        return rebuilt

    def may_use(self, system: ct.target) -> bool:
        return bool(max(self.version, self.task.newest_version) >= system)

    def require(self, system: ct.target, purpose: str) -> None:
        """Raises the model's minimum OS, if it is lower and the user allowed that."""
        title = system.name.replace("OS", "OS ")
        if not self.may_use(system):
            raise Declined(f"{purpose} takes {title}. Allow that with --min-os {system.name.lower()}.")
        if self.version >= system:
            return
        wrapped_indices = self.version < ct.target.iOS17 <= system
        self.package.spec.specificationVersion = system.value
        self.replace(lambda *_: None)
        self.limit(f"The model now needs {title} or later.")
        if wrapped_indices:
            # From iOS 17 on, a gather no longer counts a negative index from the end.
            program = Program()
            for name, function in self.package.functions.items():
                program.add_function(name, function)
            PASS_REGISTRY["common::guard_negative_gather_indices"](program)
