"""Real samples, and made-up ones for a reference that is a Python function."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Union

from .._daemon.discovery import StrPath
from .._errors import RequestError
from .._results.parts import Document
from .inputs import Array

# Each sample has its inputs, and any expected outputs, by their names.
Sample = Mapping[str, Union[Array, "os.PathLike[str]"]]
Dataset = Union[StrPath, Sample, Iterable[Sample]]

MADE_UP_SAMPLES = 4
# These samples hide the last quarter and the last half of each mask, as the daemon's own do.
PADDED_PARTS = {2: 4, 3: 2}
MASK_PENALTY = -1e4
BRIGHTEST_PIXEL = 255


def signature_of(model: Document, function: str | None) -> Document:
    return next((one for one in model.get("functions", ()) if one["name"] == function), model)


def samples_of(dataset: Dataset, signature: Document) -> list[Sample]:
    if isinstance(dataset, (str, os.PathLike)):
        return _read_folder(Path(dataset).expanduser(), signature)
    samples = [dataset] if isinstance(dataset, Mapping) else list(dataset)
    if not samples:
        raise RequestError("dataset= has no sample.")
    if not all(isinstance(sample, Mapping) for sample in samples):
        raise TypeError('dataset= takes samples such as {"x": array}, or the path of a folder of them.')
    return samples


def _visible(folder: Path) -> list[Path]:
    """Shorter names come first, so that step 10 follows step 9."""
    entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "__"))]
    if archive := next((entry for entry in entries if entry.suffix.lower() == ".npz"), None):
        raise RequestError(f'"{archive}" is an archive of arrays. Give numpy.load() of it as a sample.')
    return sorted(entries, key=lambda entry: (len(entry.name), entry.name))


def _read_folder(folder: Path, signature: Document) -> list[Sample]:
    """This repeats the rules of clients/cli/client/dataset_folder.cpp."""
    if not folder.is_dir():
        raise RequestError(f'The dataset "{folder}" is not a folder.', "invalid_path")
    names = {one["name"].replace("/", "_"): one["name"] for one in signature["inputs"] + signature["outputs"]}
    for part in ("input", "output"):
        if len(features := signature[f"{part}s"]) == 1:
            names.setdefault(part, features[0]["name"])

    def read_sample(place: Path) -> Sample:
        parts = (part for part in (place, place / "inputs", place / "outputs") if part.is_dir())
        files = (file for part in parts for file in _visible(part) if file.suffix.lower() == ".npy")
        return {names.get(file.stem, file.stem): file for file in files}

    alone = read_sample(folder)
    samples = [alone] if alone else [read_sample(entry) for entry in _visible(folder) if entry.is_dir()]
    if not samples or not all(samples):
        raise RequestError(
            f'The dataset "{folder}" needs a folder for each sample, with a NAME.npy for each input.',
            "invalid_path",
        )
    return samples


def as_array(value: object) -> Any:
    import numpy

    if isinstance(value, os.PathLike):
        return numpy.load(Path(value).expanduser())
    if hasattr(value, "detach"):
        # NumPy has no bfloat16, and cannot read a tensor that has a gradient or is on another device.
        tensor = value.detach().cpu()
        value = tensor.float() if tensor.is_floating_point() else tensor
    return numpy.asarray(value)


def completed_samples(
    samples: list[Sample] | None, signature: Document, options: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """Gives each sample an array for every input, since a function cannot make its own."""
    import numpy

    chosen = options.get("inputs", {})
    is_all_given = all(
        isinstance(chosen.get(one["name"]), (Array, os.PathLike)) for one in signature["inputs"]
    )
    count = 1 if is_all_given else MADE_UP_SAMPLES
    random = numpy.random.default_rng(options.get("seed", 0))
    completed = []
    for index, sample in enumerate(samples or [{}] * count):
        given = {**chosen, **sample}
        arrays = {
            name: as_array(value) for name, value in given.items() if isinstance(value, (Array, os.PathLike))
        }
        shapes = _shapes(
            signature["inputs"],
            {**options.get("shapes", {}), **{name: one.shape for name, one in arrays.items()}},
        )
        for feature in signature["inputs"]:
            if (name := feature["name"]) not in arrays:
                padded_part = None if samples else PADDED_PARTS.get(index)
                arrays[name] = _made_up(feature, given.get(name), shapes, random, padded_part)
        completed.append(arrays)
    return completed


def _shapes(features: list[Document], given: Mapping[str, Any]) -> dict[str, list[int]]:
    """Axes of one range grow together. A range that starts at its lower bound is checked at its upper one."""
    sizes = {
        (one["min"], one["max"]): size
        for feature in features
        for one, size in zip(feature.get("shape_range", ()), given.get(feature["name"], ()))
    }
    choices = [
        feature["enumerated_shapes"].index(list(given[feature["name"]]))
        for feature in features
        if list(given.get(feature["name"], ())) in feature.get("enumerated_shapes", ())
    ]
    shapes = {}
    for feature in features:
        shape = [abs(size) for size in feature["shape"] or ()]
        for axis, one in enumerate(feature.get("shape_range", ())):
            usual = (one["max"] or shape[axis]) if shape[axis] == one["min"] else shape[axis]
            shape[axis] = sizes.get((one["min"], one["max"]), usual)
        if choices and choices[0] < len(feature.get("enumerated_shapes", ())):
            shape = feature["enumerated_shapes"][choices[0]]
        shapes[feature["name"]] = list(given.get(feature["name"], shape))
    return shapes


def _bounds(feature: Document, chosen: object, shapes: Mapping[str, list[int]]) -> tuple[float, float]:
    hint = feature.get("values")
    if isinstance(chosen, numbers.Real):
        return float(chosen), float(chosen)
    if isinstance(chosen, (range, tuple)):
        return chosen[0], chosen[-1]
    if chosen is not None or feature["kind"] not in ("tensor", "image", "number"):
        raise RequestError(
            f'A function as the reference takes only arrays, and input "{feature["name"]}" is not one.'
        )
    if hint and "length_of" in hint:
        length = shapes[hint["length_of"]][hint["length_axis"]]
        return length, length
    if hint:
        return hint["low"], hint["high"]
    return 0, BRIGHTEST_PIXEL if feature["kind"] == "image" else 1


def _made_up(
    feature: Document, chosen: object, shapes: Mapping[str, list[int]], random: Any, padded_part: int | None
) -> Any:
    low, high = _bounds(feature, chosen, shapes)
    shape, role = shapes[feature["name"]], feature.get("values", {}).get("role")
    if low < high and (role == "indices" or "float" not in feature["dtype"]):
        values = random.integers(low, high, shape, endpoint=True)
    else:
        values = random.uniform(low, high, shape)
    if padded_part and chosen is None and role in ("mask", "additive_mask") and shape and shape[-1] > 1:
        values[..., -max(shape[-1] // padded_part, 1) :] = 1 - low if role == "mask" else MASK_PENALTY
    return values.astype(feature["dtype"])
