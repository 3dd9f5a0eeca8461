"""Turns `reference=` and `dataset=` into the fields of a job request."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Union

from .._daemon.link import Link
from .._errors import RequestError
from .._results.parts import Document
from .._sources.mlmodel import MLModel
from .._sources.models import ModelSource, upload_model
from .._tables import FOLDER_FORMATS
from .inputs import Array, input_source
from .samples import Sample, as_array, completed_samples, samples_of, signature_of

# A string may also be "self", and a path a dataset's. A sample holds the expected outputs for `inputs`.
Reference = Union[ModelSource, Callable[..., Any], Sample]


def with_accuracy_fields(link: Link, model: Document, options: Mapping[str, Any]) -> dict[str, Any]:
    """Uploads the reference and the samples on the way."""
    fields = {name: value for name, value in options.items() if name not in ("reference", "dataset")}
    reference, dataset = options.get("reference"), options.get("dataset")
    signature = signature_of(model, options.get("function"))
    if isinstance(reference, Mapping) or _is_a_dataset_folder(reference):
        if dataset is not None:
            raise RequestError(
                "With dataset=, the expected outputs go into its samples, and not into reference=."
            )
        reference, dataset = None, reference
    samples = None if dataset is None else samples_of(dataset, signature)

    if isinstance(reference, str) and reference == "self":
        fields["reference"] = {"self": True}
    elif isinstance(reference, (str, os.PathLike, MLModel)):
        stored = upload_model(link, reference, None, unsaved_name="reference")
        fields["reference"] = {"id": stored["id"], "name": stored["name"]}
    elif callable(reference):
        samples = _with_outputs_of(reference, completed_samples(samples, signature, options), signature)
    elif reference is not None:
        raise TypeError(
            f"reference= takes a model, a function, or expected outputs by name, "
            f"and not a {type(reference).__name__}."
        )
    if samples is not None:
        fields["dataset"] = [_uploaded(link, sample, signature) for sample in samples]
    return fields


def _is_a_dataset_folder(reference: object) -> bool:
    if not isinstance(reference, (str, os.PathLike)) or reference in ("self", ""):
        return False
    path = Path(reference).expanduser()
    return path.is_dir() and path.suffix.lower() not in FOLDER_FORMATS


def _uploaded(link: Link, sample: Sample, signature: Document) -> Document:
    output_names = {one["name"] for one in signature["outputs"]}
    files: dict[str, dict[str, str]] = {"inputs": {}, "outputs": {}}
    for name, value in sample.items():
        if not isinstance(value, (Array, os.PathLike)):
            raise TypeError(
                f'In a sample, "{name}" is a {type(value).__name__}. '
                "Give an array, or the Path of an .npy file."
            )
        source = input_source(link, name, value if isinstance(value, os.PathLike) else as_array(value))
        files["outputs" if name in output_names else "inputs"][name] = source["blob"]
    return files


def _with_outputs_of(
    function: Callable[..., Any], samples: list[dict[str, Any]], signature: Document
) -> list[Sample]:
    names = [one["name"] for one in signature["inputs"]]
    output_names = [one["name"] for one in signature["outputs"]]
    for name in (name for sample in samples for name in sample if name not in names):
        raise RequestError(
            f'With a function as the reference, a sample holds only inputs, and "{name}" is none of {names}.'
        )
    with _ready_to_call(function, signature) as (convert, forward):
        by_name = _takes_by_name(forward, names)
        results = []
        for sample in samples:
            arguments = {name: convert(sample[name]) for name in names}
            answer = function(**arguments) if by_name else function(*arguments.values())
            # A copy, since a stateful function may overwrite its result in the next step.
            results.append(
                {name: as_array(value).copy() for name, value in _named(answer, output_names).items()}
            )
    return [sample | outputs for sample, outputs in zip(samples, results)]


@contextmanager
def _ready_to_call(
    function: Callable[..., Any], signature: Document
) -> Iterator[tuple[Callable[[Any], Any], Any]]:
    """Gives a conversion for the arguments, and what declares their names. A plain function takes NumPy's."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(function, torch.nn.Module):
        yield (lambda array: array.copy()), function
        return
    if any(one["kind"] == "image" for one in signature["inputs"]):
        raise RequestError(
            "The model takes an image, whose scale and bias the module does not apply. "
            "As the reference, give a "
            "function that takes the pixel values, from 0 to 255, and then calls the module."
        )
    like = next((one for one in function.parameters() if one.is_floating_point()), torch.zeros(()))

    def to_tensor(array: Any) -> Any:
        tensor = torch.tensor(array, device=like.device)
        if tensor.dtype == torch.bool:
            return tensor
        return tensor.to(like.dtype if tensor.is_floating_point() else torch.int64)

    # Dropout would make the expected outputs random.
    modes = {module: module.training for module in function.modules()}
    function.eval()
    try:
        with torch.no_grad():
            yield to_tensor, function.forward
    finally:
        for module, was_training in modes.items():
            module.training = was_training


def _takes_by_name(function: Callable[..., Any], names: list[str]) -> bool:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return False
    kinds = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return all(name in parameters and parameters[name].kind in kinds for name in names)


def _named(answer: object, names: list[str]) -> dict[str, Any]:
    """Takes the answer's values by the outputs' names where it has those, and the rest in their order."""
    if isinstance(answer, Mapping):
        others = iter([value for name, value in answer.items() if name not in names])
        values = [answer[name] if name in answer else next(others, None) for name in names]
    else:
        values = list(answer) if isinstance(answer, (list, tuple)) else [answer]
    if len(values) < len(names) or not all(
        isinstance(value, (Array, float, int)) for value in values[: len(names)]
    ):
        raise RequestError(
            f"The reference must return an array for each of {names}, in that order, "
            "or a dict with those names."
        )
    return dict(zip(names, values))
