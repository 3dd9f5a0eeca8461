"""The calls, as methods and as functions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

from ._changes import Changes, read_changes
from ._check import Check, read_check
from ._comparison import Comparison, read_comparison
from ._diff import Diff, read_diff
from ._discovery import StrPath, find_daemon
from ._errors import RequestError
from ._fallback import Fallback, read_fallback
from ._fix import Fix, read_fix
from ._history import History, read_history
from ._jobs import dashboard_url, input_sources, run_comparisons, run_job, with_lost_files_sent_again
from ._link import SLOW_TIMEOUT_S, Link
from ._mlmodel import chosen_function
from ._models import ModelSource, model_id, upload_model
from ._options import (
    CONTEXT_FIELDS,
    ChangesOptions,
    CheckOptions,
    CompareOptions,
    FallbackOptions,
    FixOptions,
    HistoryOptions,
    ProfileOptions,
    given,
    listed,
)
from ._parts import Document, read_model, read_warnings
from ._profile import Profile, read_profile
from ._reference import with_accuracy_fields
from ._tables import RUNTIME_TITLES
from ._variants import Variants, read_variants

if TYPE_CHECKING:
    from typing_extensions import Unpack

# A prediction reads only the graph, so these would change nothing in it.
MEASURING_OPTIONS = ("inputs", "engine_options", "on")
# These say how a job is queued and filed, so a prediction can have them only as a job.
JOB_OPTIONS = ("priority", "timeout_s", "launch_timeout_s", *CONTEXT_FIELDS)
# Up to this size, the daemon runs a model to check its numbers without being asked to.
LARGEST_SIMULATED_BYTES = 256 << 20


class Client:
    """Calls one daemon. It holds no connection, so threads can share it.

    What is not given comes from ANEPROF_URL, ANEPROF_TOKEN and ANEPROF_CA_FILE. With no URL, each call looks
    for the local daemon.

    A model is a path, a coremltools MLModel or the id of a stored model. Options are named as in the HTTP
    API's job request, and None is an option's default.
    """

    def __init__(
        self, url: str | None = None, *, token: str | None = None, ca_file: StrPath | None = None
    ) -> None:
        self._settings = (url, token, ca_file)

    @property
    def url(self) -> str:
        """Where a call would go now."""
        return find_daemon(*self._settings)().url

    def check(self, model: ModelSource, **options: Unpack[CheckOptions]) -> Check:
        """Says whether the model will load, stay on the Neural Engine and give right numbers.

        A finding is in the result, and is no exception.
        """
        chosen = _for_model(model, given(options, CheckOptions))
        link = self._connect()
        return with_lost_files_sent_again(lambda: _check(link, model, dict(chosen)))

    def fix(self, model: ModelSource, **options: Unpack[FixOptions]) -> Fix:
        """Rewrites the model to cure what a check finds, and proves each rewrite.

        The original is not changed. The result has the new model as `mlmodel`, and can `save` it.
        """
        chosen = given(options, FixOptions)
        link = self._connect()
        return with_lost_files_sent_again(lambda: _fix(link, model, dict(chosen)))

    def profile(self, model: ModelSource, **options: Unpack[ProfileOptions]) -> Profile:
        """Measures the model with each compute-unit setting. Ctrl-C cancels the job."""
        chosen = _for_model(model, given(options, ProfileOptions))
        link = self._connect()
        return with_lost_files_sent_again(lambda: _profile(link, model, dict(chosen)))

    def fallback(self, model: ModelSource, **options: Unpack[FallbackOptions]) -> Fallback:
        """Says which ops are off the Neural Engine, and why.

        It is measured where the daemon's machine has one. It is predicted elsewhere, and for a `chip`.
        """
        chosen = _for_model(model, given(options, FallbackOptions))
        if chosen.get("chip") == "all":
            raise RequestError('chip= takes one chip, such as "m4". Make a call for each.')
        if "chip" in chosen and (unused := _among(JOB_OPTIONS, chosen)):
            raise RequestError(f"With chip=, a prediction takes no job, so it has no use for {unused}.")
        was_chosen = bool(options.get("function") or chosen_function(model))
        link = self._connect()
        return with_lost_files_sent_again(lambda: _fallback(link, model, dict(chosen), was_chosen))

    @overload
    def compare(
        self, base: ModelSource, candidate: ModelSource, **options: Unpack[CompareOptions]
    ) -> Comparison: ...

    @overload
    def compare(
        self,
        base: ModelSource,
        candidate: ModelSource,
        second: ModelSource,
        /,
        *others: ModelSource,
        **options: Unpack[CompareOptions],
    ) -> Variants: ...

    def compare(
        self,
        base: ModelSource,
        candidate: ModelSource,
        *others: ModelSource,
        **options: Unpack[CompareOptions],
    ) -> Comparison | Variants:
        """Says whether the candidate may replace the base, or ranks several candidates in one table.

        A gate that does not pass is in the result, and is no exception.
        """
        candidates = (candidate, *others)
        chosen = _for_all_models((base, *candidates), given(options, CompareOptions))
        if others and (unused := _among(("name", "benchmark"), chosen)):
            raise RequestError(f"{unused} is for one candidate, and there are {len(candidates)}.")
        link = self._connect()
        return with_lost_files_sent_again(lambda: _compare(link, base, candidates, dict(chosen)))

    def diff(
        self,
        base: ModelSource,
        candidate: ModelSource,
        *,
        chip: str | None = None,
        function: str | None = None,
    ) -> Diff:
        """Says how two models differ, without running them. The options are for the predicted placement."""
        link = self._connect()
        query = {name: value for name, value in (("chip", chip), ("function", function)) if value is not None}

        def upload_and_ask() -> Diff:
            before, after = (
                upload_model(link, base, None, unsaved_name="base"),
                upload_model(link, candidate, None),
            )
            route = f"/v1/models/{after['id']}/diff"
            return read_diff(
                link.get(route, query | {"base": before["id"]}, timeout_s=SLOW_TIMEOUT_S), before, after
            )

        return with_lost_files_sent_again(upload_and_ask)

    def history(self, model: ModelSource | None = None, **options: Unpack[HistoryOptions]) -> History:
        """One metric over time. `model` keeps the points of those very files, and `name` those of a name."""
        query = given(options, HistoryOptions)
        if model is not None and "name" in query:
            raise TypeError("history takes a model or a name=, and not both.")
        if isinstance(query.get("compute_units"), list):
            if len(query["compute_units"]) != 1:
                raise RequestError(
                    "history takes one setting as compute_units=. Leave it out to get them all."
                )
            (query["compute_units"],) = query["compute_units"]
        link = self._connect()
        if model is not None:
            query["model"] = _id_to_look_for(link, model)
        elif "name" in query:
            query["model"] = query.pop("name")
        page = link.get("/v1/history", query)
        series = list(page["series"])
        while page["next_page_token"]:
            page = link.get("/v1/history", query | {"page_token": page["next_page_token"]})
            series += page["series"]
        return read_history([one for one in series if _is_of_its_function(one, model)])

    def changes(self, **options: Unpack[ChangesOptions]) -> Changes:
        """The latest change points. Filters that match no series raise RequestError."""
        query = given(options, ChangesOptions)
        return read_changes(self._connect().get("/v1/changes", query))

    def _connect(self) -> Link:
        return Link(find_daemon(*self._settings))


def check(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CheckOptions],
) -> Check:
    """Says whether the model will load, stay on the ANE and give right numbers. See `Client.check`."""
    return Client(url, token=token, ca_file=ca_file).check(model, **options)


def fix(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[FixOptions],
) -> Fix:
    """Rewrites a converted model, and proves each rewrite. See `Client.fix`."""
    return Client(url, token=token, ca_file=ca_file).fix(model, **options)


def profile(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[ProfileOptions],
) -> Profile:
    """Measures a model: a path or a coremltools MLModel. See `Client.profile`."""
    return Client(url, token=token, ca_file=ca_file).profile(model, **options)


def fallback(
    model: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[FallbackOptions],
) -> Fallback:
    """Says which ops are off the Neural Engine, and why. See `Client.fallback`."""
    return Client(url, token=token, ca_file=ca_file).fallback(model, **options)


@overload
def compare(
    base: ModelSource,
    candidate: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison: ...


@overload
def compare(
    base: ModelSource,
    candidate: ModelSource,
    second: ModelSource,
    /,
    *others: ModelSource,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Variants: ...


def compare(
    base: ModelSource,
    candidate: ModelSource,
    *others: ModelSource,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison | Variants:
    """Says whether the candidate may replace the base, or ranks several. See `Client.compare`."""
    result: Comparison | Variants = Client(url, token=token, ca_file=ca_file).compare(
        base, candidate, *others, **options
    )
    return result


def diff(
    base: ModelSource,
    candidate: ModelSource,
    *,
    chip: str | None = None,
    function: str | None = None,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
) -> Diff:
    """Says how two models differ. See `Client.diff`."""
    return Client(url, token=token, ca_file=ca_file).diff(base, candidate, chip=chip, function=function)


def history(
    model: ModelSource | None = None,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[HistoryOptions],
) -> History:
    """One metric over time. See `Client.history`."""
    return Client(url, token=token, ca_file=ca_file).history(model, **options)


def changes(
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[ChangesOptions],
) -> Changes:
    """The latest change points. See `Client.changes`."""
    return Client(url, token=token, ca_file=ca_file).changes(**options)


def _check(link: Link, model: ModelSource, options: dict[str, Any]) -> Check:
    def is_run(graph: Document) -> bool:
        return bool(options.get("simulate", graph["size_bytes"] <= LARGEST_SIMULATED_BYTES))

    stored = upload_model(link, model, options.pop("name", None), needs_weights=is_run)
    return read_check(run_job(link, "check", stored, options), stored)


def _fix(link: Link, model: ModelSource, options: dict[str, Any]) -> Fix:
    stored = upload_model(link, model, options.pop("name", None))
    if isinstance(sets := options.get("shapes"), list):
        options |= {"shapes": sets[0] if sets else {}} | ({"more_shapes": sets[1:]} if sets[1:] else {})
    fields = with_accuracy_fields(link, stored, options)
    # A folder of samples may hold their expected outputs too, which only a profile uses.
    for sample in fields.get("dataset", ()):
        sample.pop("outputs", None)
    return read_fix(link, run_job(link, "fix", stored, fields), stored, model)


def _profile(link: Link, model: ModelSource, options: dict[str, Any]) -> Profile:
    stored = upload_model(link, model, options.pop("name", None))
    job = run_job(link, "profile", stored, with_accuracy_fields(link, stored, options))
    return read_profile(job, dashboard_url(link, job), stored)


def _fallback(link: Link, model: ModelSource, options: dict[str, Any], function_was_chosen: bool) -> Fallback:
    def is_measured(stored: Document) -> bool:
        return not options.keys() & {"chip", "os"} and _can_measure_fallback(link, stored)

    stored = upload_model(link, model, options.pop("name", None), needs_weights=is_measured)
    known = {"model": read_model(stored), "function_was_chosen": function_was_chosen}
    if not is_measured(stored):
        _refuse_what_needs_a_measurement(options)
        if not _among(JOB_OPTIONS, options):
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


def _compare(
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


def _for_model(model: ModelSource, options: dict[str, Any]) -> dict[str, Any]:
    """An MLModel that was loaded for one of its functions means that one."""
    function = getattr(model, "function_name", None)
    return {"function": function} | options if function else options


def _for_all_models(models: Sequence[ModelSource], options: dict[str, Any]) -> dict[str, Any]:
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


def _is_of_its_function(series: Document, model: ModelSource | None) -> bool:
    function = getattr(model, "function_name", None)
    if function is None or series.get("function") == function:
        return True
    # A series that names no function is of the default one.
    return series.get("function") is None and chosen_function(model) is None


def _id_to_look_for(link: Link, model: ModelSource) -> str:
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


def _among(names: Iterable[str], options: Mapping[str, Any]) -> str:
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
    if unused := _among(MEASURING_OPTIONS, options):
        raise RequestError(f"This fallback is predicted from the graph, so it cannot use {unused}. {remedy}")
