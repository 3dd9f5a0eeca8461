"""One use of an op, and the seeded values that cases are made from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

random = np.random.RandomState()


def reseed():
    random.seed(0)


def normal(*shape):
    return random.standard_normal(shape).astype(np.float32)


def uniform(low, high, *shape):
    return random.uniform(low, high, shape).astype(np.float32)


def whole(low, high, *shape):
    return random.randint(low, high, shape).astype(np.int32)


def coins(*shape):
    return random.random_sample(shape) < 0.5


@dataclass(frozen=True, eq=False)
class Fed:
    """An argument that is an input of the model, so that nothing is computed before the model runs."""

    values: np.ndarray
    flexible_axes: tuple = ()


def fed(values, flexible_axes=()):
    values = np.asarray(values)
    narrow = {"f": np.float32, "i": np.int32}.get(values.dtype.kind, values.dtype)
    return Fed(values.astype(narrow), tuple(flexible_axes))


@dataclass
class Case:
    op: str
    arguments: dict
    # One array for each output, or a function that asserts on them. None asks coremltools' value inference.
    expected: list | Callable | None
    ios: int
    # Takes MIL's builder and the arguments, where the op needs others around it.
    build: Callable | None


def case(op, expected=None, /, ios=18, build=None, **arguments):
    if isinstance(expected, np.ndarray | np.generic | torch.Tensor):
        expected = [expected]
    return Case(op, arguments, expected, ios, build)


def tensors(*arrays):
    return [torch.from_numpy(np.array(array, order="C")) for array in arrays]


def sigmoid(values):
    return 1 / (1 + np.exp(-values))
