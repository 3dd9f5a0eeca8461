"""Submits a job and sees it to its end."""

from __future__ import annotations

import inspect
import uuid
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .._daemon.link import Link, logger
from .._errors import AneprofError, AneprofWarning, JobFailedError, RequestError
from .._results.page import printable
from .._results.parts import Document, read_warnings
from .._results.profile import failed_settings, read_profile
from .inputs import input_source
from .options import CONTEXT_FIELDS, json_value, listed

# Under the minute after which many proxies drop a quiet connection.
WAIT = {"Prefer": "wait=30"}
UNFINISHED = ("queued", "running")
LISTS = ("compute_units", "accept", "only", "skip", "allow")
# A disk that damages a file this often will not do better the next time.
MOST_UPLOADS = 3

Result = TypeVar("Result")


def with_lost_files_sent_again(upload_and_ask: Callable[[], Result]) -> Result:
    """The daemon may find a file damaged, or lose it, after it has said that it has it."""
    for _ in range(MOST_UPLOADS - 1):
        try:
            return upload_and_ask()
        except (RequestError, JobFailedError) as error:
            if error.code != "missing_blob":
                raise
            logger.warning("The aneprof daemon lost a file, so the call starts again. %s", error)
    return upload_and_ask()


def input_sources(link: Link, option: str, inputs: object) -> Any:
    """Uploads the arrays on the way."""
    if not isinstance(inputs, Mapping):
        raise TypeError(f'{option}= takes values by the names of the inputs, such as {{"x": array}}.')
    return json_value(option, {name: input_source(link, name, value) for name, value in inputs.items()})


def _job_request(link: Link, kind: str, model: Document, options: Mapping[str, Any]) -> dict[str, Any]:
    """Uploads the inputs on the way."""
    request = {name: value for name, value in options.items() if name not in CONTEXT_FIELDS}
    request["context"] = {name: options[name] for name in CONTEXT_FIELDS if name in options}
    request |= {name: listed(options[name]) for name in LISTS if name in options}
    if "inputs" in options:
        request["inputs"] = input_sources(link, "inputs", options["inputs"])
    reference = {name: model[name] for name in ("id", "name", "origin", "hub") if name in model}
    return request | {"kind": kind, "model": reference}


def dashboard_url(link: Link, job: Document) -> str:
    return f"{link.url}/#/jobs/{job['id']}"


def run_job(link: Link, kind: str, model: Document, options: Mapping[str, Any]) -> Document:
    """Returns the job once it has succeeded, and passes its warnings on."""
    request = _job_request(link, kind, model, options)
    # With it, a submission whose answer was lost can be sent again.
    key = {"Idempotency-Key": str(uuid.uuid4())}
    job = None
    try:
        job = _submit(link, request, key)
        while job["state"] in UNFINISHED:
            job = link.get(f"/v1/jobs/{job['id']}", headers=WAIT)
    except KeyboardInterrupt:
        _cancel(link, job, request, key)
        raise
    if job["state"] != "succeeded":
        raise _failure(job, dashboard_url(link, job), model)
    _warn_of(job)
    return job


def run_comparisons(link: Link, models: Sequence[Document], options: Mapping[str, Any]) -> Document:
    """Returns the batch once it has finished. One job's failure is in its gates, unless no job succeeded."""
    request = {"jobs": [_job_request(link, "compare", model, options) for model in models]}
    batch = link.post("/v1/batches", request, {"Idempotency-Key": str(uuid.uuid4())})
    try:
        for entry in (entry for entry in batch["entries"] if entry["action"] == "refused"):
            raise RequestError(f"{entry['benchmark']}: {entry['detail']}")
        while batch["state"] != "finished":
            batch = link.get(f"/v1/batches/{batch['id']}", headers=WAIT)
    except (KeyboardInterrupt, RequestError):
        # The last job goes first, or each cancellation would let the next one start.
        for job in reversed(batch["jobs"]):
            _cancel(link, job, request, {})
        raise
    if "variants" not in batch:
        raise _failure(batch["jobs"][0], dashboard_url(link, batch["jobs"][0]), models[0])
    for job in batch["jobs"]:
        if job["result"]:
            _warn_of(job)
    return batch


def _submit(link: Link, request: Document, key: Mapping[str, str]) -> Document:
    try:
        return link.post("/v1/jobs", request, key)
    except RequestError as error:
        # The daemon had the model a moment ago, so it has been deleted since and can be sent again.
        if error.code == "not_found":
            error.code = "missing_blob"
        raise


def _warn_of(job: Document) -> None:
    """Each warning names the caller's own line, since Python shows a warning only once for a line."""
    level, frame = 1, inspect.currentframe()
    while frame and str(frame.f_globals.get("__package__")).partition(".")[0] == "aneprof":
        level, frame = level + 1, frame.f_back
    # Only once an engine has run the model is it known whether it could list ops, for example.
    notes = (note for one in job["result"]["measurements"] for note in one["warnings"])
    unused = [note["message"] for note in notes if note["code"] == "not_used"]
    failures = failed_settings(job) if job["kind"] == "profile" else []
    for message in dict.fromkeys([*read_warnings(job), *unused, *failures]):
        warnings.warn(printable(message), AneprofWarning, stacklevel=level)


def _cancel(link: Link, job: Document | None, request: Document, key: Mapping[str, str]) -> None:
    link.retry_s = 0
    try:
        # If Ctrl-C came before the answer, the key tells which job was made.
        job = job or link.post("/v1/jobs", request, key)
        link.post(f"/v1/jobs/{job['id']}/cancel", {})
    except AneprofError as error:
        logger.warning("The aneprof job could not be canceled. %s", error)


def _failure(job: Document, url: str, model: Document) -> JobFailedError:
    ending = "was canceled" if job["state"] == "canceled" else "failed"
    return JobFailedError(
        f"The {job['kind']} job of {job['model']['name']} {ending}. {job['error']['detail']} "
        f"What it measured is in this error's `result`, and at {url}",
        job["error"]["code"],
        read_profile(job, url, model),
    )
