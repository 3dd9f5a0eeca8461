"""A model's inputs, as the sources that a job request takes."""

from __future__ import annotations

import numbers
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, Union, runtime_checkable

from .._daemon.blobs import upload_file
from .._daemon.link import Link
from .._errors import RequestError
from .._results.parts import Document


@runtime_checkable
class Array(Protocol):
    """A NumPy array, or whatever converts to one."""

    def __array__(self) -> Any: ...


Input = Union[Array, float, range, tuple[float, float], str, "os.PathLike[str]"]


def input_source(link: Link, name: str, value: Input) -> Document:
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, numbers.Real):
        return {"constant": float(value)}
    if isinstance(value, range):
        if not value or value.step != 1:
            raise RequestError(f'Input "{name}": {value} is empty or has a step. Give a tuple (low, high).')
        return {"range": [value[0], value[-1]]}
    if isinstance(value, tuple) and len(value) == 2 and all(isinstance(end, numbers.Real) for end in value):
        return {"range": [float(end) for end in value]}
    if isinstance(value, os.PathLike):
        return {"blob": upload_file(link, Path(value).expanduser())}
    if isinstance(value, Array):
        return {"blob": _upload_array(link, name, value)}
    raise TypeError(
        f'Input "{name}" is a {type(value).__name__}. Give a NumPy array, the Path of an .npy file, '
        "a number, a range, a tuple (low, high), or text."
    )


def _upload_array(link: Link, name: str, value: Array) -> str:
    import numpy

    array = numpy.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f'Input "{name}" is an array of {array.dtype}. Give one of real numbers.')
    with TemporaryDirectory(prefix="aneprof-") as folder:
        file = Path(folder, "input.npy")
        numpy.save(file, array)
        return upload_file(link, file)
