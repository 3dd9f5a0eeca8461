"""Answers each JSON line on stdin, which asks for one rewrite, with a JSON line on descriptor 3."""

import json
import logging
import os
import sys
import traceback
import warnings
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

ANSWERS = 3

# On import, coremltools warns of every optional library that it lacks.
logging.disable(logging.WARNING)
warnings.simplefilter("ignore")

from .edit import Declined, Edit, Task  # noqa: E402
from .package import Package  # noqa: E402

written: dict[Path, Package] = {}


@lru_cache(maxsize=2)
def package_at(path: Path) -> Package:
    """The next rewrite starts from the latest result, or from the model before it if that was dropped."""
    return written.pop(path, None) or Package.load(path)


def cause_of(error: Exception) -> str:
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}".splitlines()[0][:400]


def answer(request: dict[str, Any]) -> dict[str, Any]:
    try:
        source = package_at(Path(request["source"]))
    except Exception as error:
        return {"failure": cause_of(error)}
    if not request["module"]:
        return {}
    edit = Edit(source, Task.from_request(request))
    try:
        import_module(f".{request['module']}", __package__).rewrite(edit)
    except Declined as reason:
        return {"declined": str(reason)}
    except Exception as error:
        return {"declined": f"It could not be applied to this model. {cause_of(error)}"}
    if not edit.ops and not edit.changes_the_interface:
        return {"declined": " ".join(edit.obstacles) or "The model has nothing of the form that it mends."}
    folder = Path(request["destination"])
    for name, package in {"model": edit.package, **edit.parts}.items():
        package.save(folder / f"{name}.mlpackage")
    written.clear()
    written[folder / "model.mlpackage"] = edit.package
    return {"ops": list(edit.ops), "limits": list(edit.limits), "parts": list(edit.parts)}


with os.fdopen(ANSWERS, "w") as answers:
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), file=answers, flush=True)
