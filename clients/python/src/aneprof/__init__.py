"""Profile Core ML models through an aneprof daemon, and see why ops leave the Neural Engine."""

from ._assertion import assert_on_ane, assert_passed
from ._client import Client
from ._errors import (
    AneprofError,
    AneprofWarning,
    DaemonUnreachableError,
    JobFailedError,
    RequestError,
    TokenRefusedError,
)
from ._functions import changes, check, compare, diff, fallback, fix, history, profile
from ._results.accuracy import Accuracy
from ._results.changes import Change, Changes
from ._results.check import Check, Finding
from ._results.comparison import Comparison, MetricComparison
from ._results.diff import Diff
from ._results.fallback import Fallback, Reason
from ._results.fix import Fix, Rewrite
from ._results.gates import Gate
from ._results.history import ChangePoint, History, Point, Series
from ._results.parts import Model, Operation
from ._results.profile import Measurement, Profile
from ._results.variants import Variant, Variants

__version__ = "0.2.0"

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
