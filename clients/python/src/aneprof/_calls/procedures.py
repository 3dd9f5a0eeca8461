"""What each call uploads, asks of the daemon and reads from the answer."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._daemon.link import SLOW_TIMEOUT_S, Link
from .._errors import RequestError
from .._results.check import Check, read_check
from .._results.comparison import Comparison, read_comparison
from .._results.fallback import Fallback, read_fallback
from .._results.fix import Fix, read_fix
from .._results.parts import Document, read_model, read_warnings
from .._results.profile import Profile, read_profile
from .._results.variants import Variants, read_variants
from .._sources.mlmodel import chosen_function
from .._sources.models import ModelSource, model_id, upload_model
from .._tables import RUNTIME_TITLES
from .jobs import dashboard_url, input_sources, run_comparisons, run_job
from .options import (
    CONTEXT_FIELDS,
    listed,
)
from .reference import with_accuracy_fields

if TYPE_CHECKING:
    pass

# A prediction reads only the graph, so these would change nothing in it.
MEASURING_OPTIONS = ("inputs", "engine_options", "on")
# These say how a job is queued and filed, so a prediction can have them only as a job.
JOB_OPTIONS = ("priority", "timeout_s", "launch_timeout_s", *CONTEXT_FIELDS)
# Up to this size, the daemon runs a model to check its numbers without being asked to.
LARGEST_SIMULATED_BYTES = 256 << 20


def run_check(link: Link, model: ModelSource, options: dict[str, Any]) -> Check:
    def is_run(graph: Document) -> bool:
        return bool(options.get("simulate", graph["size_bytes"] <= LARGEST_SIMULATED_BYTES))

    stored = upload_model(link, model, options.pop("name", None), needs_weights=is_run)
    return read_check(run_job(link, "check", stored, options), stored)


def run_fix(link: Link, model: ModelSource, options: dict[str, Any]) -> Fix:
    stored = upload_model(link, model, options.pop("name", None))
    if isinstance(sets := options.get("shapes"), list):
        options |= {"shapes": sets[0] if sets else {}} | ({"more_shapes": sets[1:]} if sets[1:] else {})
    fields = with_accuracy_fields(link, stored, options)
    # A folder of samples may hold their expected outputs too, which only a profile uses.
    for sample in fields.get("dataset", ()):
        sample.pop("outputs", None)
    return read_fix(link, run_job(link, "fix", stored, fields), stored, model)


def run_profile(link: Link, model: ModelSource, options: dict[str, Any]) -> Profile:
    stored = upload_model(link, model, options.pop("name", None))
    job = run_job(link, "profile", stored, with_accuracy_fields(link, stored, options))
    return read_profile(job, dashboard_url(link, job), stored)


def run_fallback(
    link: Link, model: ModelSource, options: dict[str, Any], function_was_chosen: bool
) -> Fallback:
    def is_measured(stored: Document) -> bool:
        return not options.keys() & {"chip", "os"} and _can_measure_fallback(link, stored)

    stored = upload_model(link, model, options.pop("name", None), needs_weights=is_measured)
    known = {"model": read_model(stored), "function_was_chosen": function_was_chosen}
    if not is_measured(stored):
        _refuse_what_needs_a_measurement(options)
        if not among(JOB_OPTIONS, options):
            query = {
                name: value for name, value in options.items() if name in ("chip", "os", "function", "ops")
            }
            if "shapes" in options:
                query["shapes"] = json.dumps(options["shapes"])
            document = link.get(f"/v1/models/{stored['id']}/fallback", query, timeout_s=SLOW_TIMEOUT_S)
            return read_fallback(document, job_id=None, url=None, warnings=(), **known)
    job = run_job(link, "fallback", stored, options)
    document = job["result"]["fallback"]
    # The daemon predicts after all if no machine that the job may use has a Neural Engine.
    if document["source"] == "predicted":
        _refuse_what_needs_a_measurement(options)
    url = dashboard_url(link, job)
    return read_fallback(document, job_id=job["id"], url=url, warnings=read_warnings(job), **known)


def run_compare(
    link: Link, base: ModelSource, candidates: Sequence[ModelSource], options: dict[str, Any]
) -> Comparison | Variants:
    stored_base = upload_model(link, base, options.pop("base_name", None), unsaved_name="base")
    models = [upload_model(link, candidate, options.pop("name", None)) for candidate in candidates]
    own = options["base"] = {key: stored_base[key] for key in ("id", "name", "hub") if key in stored_base}
    own |= {name: options.pop(f"base_{name}") for name in ("engine", "shapes") if f"base_{name}" in options}
    if "base_compute_units" in options:
        own["compute_units"] = listed(options.pop("base_compute_units"))
    if "base_inputs" in options:
        own["inputs"] = input_sources(link, "base_inputs", options.pop("base_inputs"))
    options = with_accuracy_fields(link, models[0], options)
    if len(models) > 1:
        batch = run_comparisons(link, _named_apart(models), options)
        return read_variants(batch, f"{link.url}/#/batches/{batch['id']}")
    job = run_job(link, "compare", models[0], options)
    return read_comparison(job, dashboard_url(link, job), stored_base, models[0])


def _named_apart(models: Sequence[Document]) -> list[Document]:
    """Models that were never saved all have one name, so those get their compression, or else their place."""

    def renamed(place: int, model: Document) -> Document:
        namesakes = [one for one in models if one["name"] == model["name"]]
        compressions = [one["compression"] for one in namesakes]
        is_telling = model["compression"] and compressions.count(model["compression"]) == 1
        label = " and ".join(model["compression"]) if is_telling else place
        return model if len(namesakes) == 1 else {**model, "name": f"{model['name']} ({label})"}

    return [renamed(place, model) for place, model in enumerate(models, 1)]


def for_model(model: ModelSource, options: dict[str, Any]) -> dict[str, Any]:
    """An MLModel that was loaded for one of its functions means that one."""
    function = getattr(model, "function_name", None)
    return {"function": function} | options if function else options


def for_all_models(models: Sequence[ModelSource], options: dict[str, Any]) -> dict[str, Any]:
    """Naming a default function would tell the daemon that the others need no check."""
    if "function" in options:
        return options
    functions = [name for name in map(chosen_function, models) if name]
    if len(set(functions)) > 1:
        raise RequestError(
            f"The base was loaded for the function {functions[0]} and the candidate for {functions[-1]}, but "
            "a comparison runs the same one in both. Name it as function=."
        )
    return options | {"function": functions[0]} if functions else options


def is_of_its_function(series: Document, model: ModelSource | None) -> bool:
    function = getattr(model, "function_name", None)
    if function is None or series.get("function") == function:
        return True
    # A series that names no function is of the default one.
    return series.get("function") is None and chosen_function(model) is None


def id_to_look_for(link: Link, model: ModelSource) -> str:
    try:
        return model_id(link, model)
    except RequestError as error:
        if error.code != "invalid_path":
            raise
        raise RequestError(f"{error} To follow a model by its name, use name=.", error.code) from None


def _can_measure_fallback(link: Link, model: Document) -> bool:
    return bool(model["runnable"] or model.get("weights_withheld")) and any(
        engine["name"] in RUNTIME_TITLES
        and engine["available"]
        and "ane" in engine["devices"]
        and model["format"] in engine["formats"]
        for machine in link.get("/v1/machines")["machines"]
        if machine["state"] not in ("stopped", "lost")
        for engine in machine["engines"]
    )


def among(names: Iterable[str], options: Mapping[str, Any]) -> str:
    """Those that ask for something, as a message names them."""
    return ", ".join(f"{name}=" for name in names if options.get(name) not in (None, {}, []))


def _refuse_what_needs_a_measurement(options: Mapping[str, Any]) -> None:
    remedy = "A measurement needs a Mac with a Neural Engine, a model with its weights, and no chip=."
    if listed(options.get("compute_units")) not in (None, ["cpu_and_neural_engine"]):
        raise RequestError(
            f"This fallback is predicted, and only cpu_and_neural_engine can be. Leave out compute_units=. "
            f"{remedy}",
            "compute_units_unavailable",
        )
    if unused := among(MEASURING_OPTIONS, options):
        raise RequestError(f"This fallback is predicted from the graph, so it cannot use {unused}. {remedy}")
