"""Profile Core ML models through an aneprof daemon, and see why ops leave the Neural Engine."""

from ._accuracy import Accuracy
from ._assertion import assert_on_ane, assert_passed
from ._changes import Change, Changes
from ._check import Check, Finding
from ._client import Client, changes, check, compare, diff, fallback, fix, history, profile
from ._comparison import Comparison, MetricComparison
from ._diff import Diff
from ._errors import (
    AneprofError,
    AneprofWarning,
    DaemonUnreachableError,
    JobFailedError,
    RequestError,
    TokenRefusedError,
)
from ._fallback import Fallback, Reason
from ._fix import Fix, Rewrite
from ._gates import Gate
from ._history import ChangePoint, History, Point, Series
from ._parts import Model, Operation
from ._profile import Measurement, Profile
from ._variants import Variant, Variants

__version__ = "0.1.0"

__all__ = [
    "Accuracy",
    "AneprofError",
    "AneprofWarning",
    "Change",
    "ChangePoint",
    "Changes",
    "Check",
    "Client",
    "Comparison",
    "DaemonUnreachableError",
    "Diff",
    "Fallback",
    "Finding",
    "Fix",
    "Gate",
    "History",
    "JobFailedError",
    "Measurement",
    "MetricComparison",
    "Model",
    "Operation",
    "Point",
    "Profile",
    "Reason",
    "RequestError",
    "Rewrite",
    "Series",
    "TokenRefusedError",
    "Variant",
    "Variants",
    "assert_on_ane",
    "assert_passed",
    "changes",
    "check",
    "compare",
    "diff",
    "fallback",
    "fix",
    "history",
    "profile",
]
