"""The calls, as the methods of a client for one daemon."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from ._calls.jobs import with_lost_files_sent_again
from ._calls.options import (
    ChangesOptions,
    CheckOptions,
    CompareOptions,
    FallbackOptions,
    FixOptions,
    HistoryOptions,
    ProfileOptions,
    given,
)
from ._calls.procedures import (
    JOB_OPTIONS,
    among,
    for_all_models,
    for_model,
    id_to_look_for,
    is_of_its_function,
    run_check,
    run_compare,
    run_fallback,
    run_fix,
    run_profile,
)
from ._daemon.discovery import StrPath, find_daemon
from ._daemon.link import SLOW_TIMEOUT_S, Link
from ._errors import RequestError
from ._results.changes import Changes, read_changes
from ._results.check import Check
from ._results.comparison import Comparison
from ._results.diff import Diff, read_diff
from ._results.fallback import Fallback
from ._results.fix import Fix
from ._results.history import History, read_history
from ._results.profile import Profile
from ._results.variants import Variants
from ._sources.mlmodel import chosen_function
from ._sources.models import ModelSource, upload_model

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

    def check(self, model: ModelSource, **options: Unpack[CheckOptions]) -> Check:
        """Says whether the model will load, stay on the Neural Engine and give right numbers.

        A finding is in the result, and is no exception.
        """
        chosen = for_model(model, given(options, CheckOptions))
        link = self._connect()
        return with_lost_files_sent_again(lambda: run_check(link, model, dict(chosen)))

    def fix(self, model: ModelSource, **options: Unpack[FixOptions]) -> Fix:
        """Rewrites the model to cure what a check finds, and proves each rewrite.

        The original is not changed. The result has the new model as `mlmodel`, and can `save` it.
        """
        chosen = given(options, FixOptions)
        link = self._connect()
        return with_lost_files_sent_again(lambda: run_fix(link, model, dict(chosen)))

    def profile(self, model: ModelSource, **options: Unpack[ProfileOptions]) -> Profile:
        """Measures the model with each compute-unit setting. Ctrl-C cancels the job."""
        chosen = for_model(model, given(options, ProfileOptions))
        link = self._connect()
        return with_lost_files_sent_again(lambda: run_profile(link, model, dict(chosen)))

    def fallback(self, model: ModelSource, **options: Unpack[FallbackOptions]) -> Fallback:
        """Says which ops are off the Neural Engine, and why.

        It is measured where the daemon's machine has one. It is predicted elsewhere, and for a `chip`.
        """
        chosen = for_model(model, given(options, FallbackOptions))
        if chosen.get("chip") == "all":
            raise RequestError('chip= takes one chip, such as "m4". Make a call for each.')
        if "chip" in chosen and (unused := among(JOB_OPTIONS, chosen)):
            raise RequestError(f"With chip=, a prediction takes no job, so it has no use for {unused}.")
        was_chosen = bool(options.get("function") or chosen_function(model))
        link = self._connect()
        return with_lost_files_sent_again(lambda: run_fallback(link, model, dict(chosen), was_chosen))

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
        chosen = for_all_models((base, *candidates), given(options, CompareOptions))
        if others and (unused := among(("name", "benchmark"), chosen)):
            raise RequestError(f"{unused} is for one candidate, and there are {len(candidates)}.")
        link = self._connect()
        return with_lost_files_sent_again(lambda: run_compare(link, base, candidates, dict(chosen)))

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
            query["model"] = id_to_look_for(link, model)
        elif "name" in query:
            query["model"] = query.pop("name")
        page = link.get("/v1/history", query)
        series = list(page["series"])
        while page["next_page_token"]:
            page = link.get("/v1/history", query | {"page_token": page["next_page_token"]})
            series += page["series"]
        return read_history([one for one in series if is_of_its_function(one, model)])

    def changes(self, **options: Unpack[ChangesOptions]) -> Changes:
        """The latest change points. Filters that match no series raise RequestError."""
        query = given(options, ChangesOptions)
        return read_changes(self._connect().get("/v1/changes", query))

    def _connect(self) -> Link:
        return Link(find_daemon(*self._settings))
