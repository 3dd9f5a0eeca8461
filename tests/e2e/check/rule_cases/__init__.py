"""For each rule of the check: a model that breaks it, and a twin that differs only in being sound."""

from . import arguments, interface, neural_engine, numbers, runs, runtime, structure
from .case import CASES

__all__ = ["CASES", "arguments", "interface", "neural_engine", "numbers", "runs", "runtime", "structure"]
