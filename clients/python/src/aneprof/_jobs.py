"""Submits a job and sees it to its end."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from typing import Any

from ._errors import AneprofError, JobFailedError
from ._inputs import input_source
from ._link import Link, logger
from ._options import CONTEXT_FIELDS, json_value, listed
from ._parts import Document
from ._profile import read_profile

# Under the minute after which many proxies drop a quiet connection.
WAIT = {"Prefer": "wait=30"}
UNFINISHED = ("queued", "running")


def job_request(link: Link, kind: str, model: Document, options: Mapping[str, Any]) -> dict[str, Any]:
    """Uploads the inputs on the way."""
    request = {name: value for name, value in options.items() if name not in CONTEXT_FIELDS}
    request["context"] = {name: options[name] for name in CONTEXT_FIELDS if name in options}
    if "compute_units" in options:
        request["compute_units"] = listed(options["compute_units"])
    if "inputs" in options:
        if not isinstance(options["inputs"], Mapping):
            raise TypeError('inputs= takes values by the names of the inputs, such as {"x": array}.')
        sources = {name: input_source(link, name, value) for name, value in options["inputs"].items()}
        request["inputs"] = json_value("inputs", sources)
    return request | {"kind": kind, "model": {"id": model["id"], "name": model["name"]}}


def dashboard_url(link: Link, job: Document) -> str:
    return f"{link.url}/#/jobs/{job['id']}"


def run_job(link: Link, request: Document) -> Document:
    """Returns the job once it has succeeded."""
    # With it, a submission whose answer was lost can be sent again.
    key = {"Idempotency-Key": str(uuid.uuid4())}
    job = None
    try:
        job = link.post("/v1/jobs", request, key)
        while job["state"] in UNFINISHED:
            job = link.get(f"/v1/jobs/{job['id']}", headers=WAIT)
    except KeyboardInterrupt:
        _cancel(link, job, request, key)
        raise
    if job["state"] != "succeeded":
        raise _failure(job, dashboard_url(link, job))
    return job


def _cancel(link: Link, job: Document | None, request: Document, key: Mapping[str, str]) -> None:
    link.retry_s = 0
    try:
        # If Ctrl-C came before the answer, the key tells which job was made.
        job = job or link.post("/v1/jobs", request, key)
        link.post(f"/v1/jobs/{job['id']}/cancel", {})
    except AneprofError as error:
        logger.warning("The aneprof job could not be canceled. %s", error)


def _failure(job: Document, url: str) -> JobFailedError:
    ending = "was canceled" if job["state"] == "canceled" else "failed"
    return JobFailedError(
        f"The {job['kind']} job of {job['model']['name']} {ending}. {job['error']['detail']} "
        f"What it measured is in this error's `result`, and at {url}",
        job["error"]["code"],
        read_profile(job, url),
    )
