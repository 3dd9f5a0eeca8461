"""The files of a coremltools MLModel."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, runtime_checkable

from .bundle import Bundle, find_bundle

SCOPES_FILE = "aneprof_scopes.json"


@runtime_checkable
class MLModel(Protocol):
    """As much of coremltools.models.MLModel as is used."""

    is_package: bool
    is_temp_package: bool
    package_path: str | None

    def get_spec(self) -> Any: ...

    def save(self, save_path: str) -> None: ...


@contextmanager
def bundle_of(model: MLModel, unsaved_name: str, with_scopes: bool) -> Iterator[Bundle]:
    name = unsaved_name
    if model.package_path and not model.is_temp_package:
        loaded = find_bundle(Path(model.package_path))
        # Saving may put the spec's maps in another order, which would give the model another id.
        if _is_unedited(model):
            yield loaded
            return
        name = loaded.name
    with TemporaryDirectory(prefix="aneprof-") as folder:
        copy = Path(folder, "model.mlpackage" if model.is_package else "model.mlmodel")
        model.save(str(copy))
        if with_scopes and model.is_package and (modules := _modules_of(model)):
            (copy / SCOPES_FILE).write_text(json.dumps({"modules": modules}, sort_keys=True))
        yield replace(find_bundle(copy), name=name, is_temporary=True)


def chosen_function(model: object) -> str | None:
    """The function that an MLModel was loaded for, unless it is the default, which coremltools fills in."""
    function: str | None = getattr(model, "function_name", None)
    if not function or not isinstance(model, MLModel):
        return None
    return None if function == (model.get_spec().description.defaultFunctionName or "main") else function


def _modules_of(model: MLModel) -> dict[str, str]:
    """Only a model that was just converted from a trace still knows the PyTorch module of each op."""
    program = getattr(model, "_mil_program", None)
    blocks = list(program.functions.values()) if program else []
    modules = {}
    while blocks:
        for op in blocks.pop().operations:
            blocks.extend(op.blocks)
            scopes = {source.name: names for source, names in op.scopes.items()}
            # The last name is that of the op itself.
            if (
                op.op_type != "const"
                and op.outputs
                and (names := scopes.get("TORCHSCRIPT_MODULE_NAME", ())[:-1])
            ):
                modules[op.outputs[0].name] = ".".join(names)
    return modules


def _is_unedited(model: MLModel) -> bool:
    from coremltools.models.utils import load_spec

    return bool(load_spec(model.package_path) == model.get_spec())
