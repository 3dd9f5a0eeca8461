"""The four calls, as methods and as functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._comparison import Comparison, read_comparison
from ._discovery import StrPath, find_daemon
from ._errors import RequestError
from ._fallback import Fallback, read_fallback
from ._history import History, read_history
from ._jobs import dashboard_url, job_request, run_job
from ._link import SLOW_TIMEOUT_S, Link
from ._models import ModelSource, model_id, upload_model
from ._options import CompareOptions, FallbackOptions, HistoryOptions, ProfileOptions, given, listed
from ._parts import CORE_ML, Document, read_model
from ._profile import Profile, read_profile

if TYPE_CHECKING:
    from typing_extensions import Unpack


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

    def profile(self, model: ModelSource, **options: Unpack[ProfileOptions]) -> Profile:
        """Measures the model with each compute-unit setting. Ctrl-C cancels the job."""
        chosen = _for_model(model, given(options, ProfileOptions))
        link = self._connect()
        stored = upload_model(link, model, chosen.pop("name", None))
        job = run_job(link, job_request(link, "profile", stored, chosen))
        return read_profile(job, dashboard_url(link, job))

    def fallback(self, model: ModelSource, **options: Unpack[FallbackOptions]) -> Fallback:
        """Says which ops are off the Neural Engine, and why.

        It is measured where the daemon's machine has one. It is predicted elsewhere, and for a `chip`.
        """
        chosen = _for_model(model, given(options, FallbackOptions))
        if chosen.get("chip") == "all":
            raise RequestError('chip= takes one chip, such as "m4". Make a call for each.')
        link = self._connect()
        stored = upload_model(link, model, chosen.pop("name", None))
        if "chip" in chosen or not _can_measure_fallback(link, stored):
            return _predict_fallback(link, stored, chosen)
        job = run_job(link, job_request(link, "fallback", stored, chosen))
        return read_fallback(job["result"]["fallback"], job_id=job["id"], url=dashboard_url(link, job))

    def compare(
        self, base: ModelSource, candidate: ModelSource, **options: Unpack[CompareOptions]
    ) -> Comparison:
        """Times two models in turns. A regression is a verdict, and no exception."""
        chosen = _for_model(candidate, given(options, CompareOptions))
        link = self._connect()
        stored_base = upload_model(link, base, chosen.pop("base_name", None), unsaved_name="base")
        stored = upload_model(link, candidate, chosen.pop("name", None))
        chosen["base"] = {"id": stored_base["id"], "name": stored_base["name"]}
        if "base_engine" in chosen:
            chosen["base"]["engine"] = chosen.pop("base_engine")
        if "base_compute_units" in chosen:
            chosen["base"]["compute_units"] = listed(chosen.pop("base_compute_units"))
        job = run_job(link, job_request(link, "compare", stored, chosen))
        return read_comparison(job, dashboard_url(link, job))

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
        return read_history(series)

    def _connect(self) -> Link:
        return Link(find_daemon(*self._settings))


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


def compare(
    base: ModelSource,
    candidate: ModelSource,
    *,
    url: str | None = None,
    token: str | None = None,
    ca_file: StrPath | None = None,
    **options: Unpack[CompareOptions],
) -> Comparison:
    """Says whether the candidate is slower than the base. See `Client.compare`."""
    return Client(url, token=token, ca_file=ca_file).compare(base, candidate, **options)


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


def _for_model(model: ModelSource, options: dict[str, Any]) -> dict[str, Any]:
    """An MLModel that was loaded for one of its functions means that one."""
    function = getattr(model, "function_name", None)
    return {"function": function} | options if function else options


def _id_to_look_for(link: Link, model: ModelSource) -> str:
    try:
        return model_id(link, model)
    except RequestError as error:
        if error.code != "invalid_path":
            raise
        raise RequestError(f"{error} To follow a model by its name, use name=.", error.code) from None


def _can_measure_fallback(link: Link, model: Document) -> bool:
    return bool(model["runnable"]) and any(
        engine["name"] == CORE_ML
        and engine["available"]
        and "ane" in engine["devices"]
        and model["format"] in engine["formats"]
        for machine in link.get("/v1/machines")["machines"]
        if machine["state"] not in ("stopped", "lost")
        for engine in machine["engines"]
    )


def _predict_fallback(link: Link, model: Document, options: Mapping[str, Any]) -> Fallback:
    query = {name: options[name] for name in ("chip", "function", "ops") if name in options}
    document = link.get(f"/v1/models/{model['id']}/fallback", query, timeout_s=SLOW_TIMEOUT_S)
    unused = [name for name in ("shapes", "inputs", "engine_options", "on") if options.get(name)]
    if listed(options.get("compute_units")) not in (None, [document["compute_units"]]):
        unused.append("compute_units")
    notes = [*document["notes"], *(f"A prediction does not use {name}=." for name in unused)]
    return read_fallback(document, model=read_model(model), notes=tuple(notes), job_id=None, url=None)
