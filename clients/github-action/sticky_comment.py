"""One comment on a pull request, which each run edits."""

from __future__ import annotations

import hashlib
import json
import os
from functools import cached_property
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PAGE_SIZE = 100
TIMEOUT_S = 30


class GitHubError(Exception):
    pass


class StickyComment:
    def __init__(self, token: str, number: int, key: str) -> None:
        self.token = token
        self.issues = f"/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
        self.comments = f"{self.issues}/{number}/comments"
        self.marker = f"<!-- aneprof {hashlib.sha256(key.encode()).hexdigest()[:16]} -->"

    def put(self, markdown: str) -> None:
        comment = {"body": f"{markdown}\n{self.marker}"}
        if (earlier := self.find()) is None:
            self.call("POST", self.comments, comment)
        else:
            self.call("PATCH", f"{self.issues}/comments/{earlier}", comment)

    def find(self) -> int | None:
        for page in count(1):
            comments = self.call("GET", f"{self.comments}?per_page={PAGE_SIZE}&page={page}")
            for comment in comments:
                if (comment.get("body") or "").rstrip().endswith(self.marker) and self.is_ours(comment):
                    return int(comment["id"])
            if len(comments) < PAGE_SIZE:
                break
        return None

    def is_ours(self, comment: dict[str, Any]) -> bool:
        """Someone who quotes our comment copies its marker."""
        author = comment.get("user") or {}
        return author.get("type") != "User" or author.get("login") == self.own_login

    @cached_property
    def own_login(self) -> str | None:
        try:
            return str(self.call("GET", "/user")["login"])
        except GitHubError:
            # A workflow's own token is no user's.
            return None

    def call(self, method: str, path: str, document: dict[str, str] | None = None) -> Any:
        request = Request(
            os.environ["GITHUB_API_URL"] + path,
            data=json.dumps(document).encode() if document else None,
            headers={"Accept": "application/vnd.github+json", "Content-Type": "application/json"},
            method=method,
        )
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=TIMEOUT_S) as response:
                return json.load(response)
        except HTTPError as error:
            may_not = error.code in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)
            advice = (
                " A comment needs `pull-requests: write`, which a fork's run never has." if may_not else ""
            )
            raise GitHubError(f"GitHub answered {error.code}.{advice}") from error
        except (OSError, HTTPException, ValueError) as error:
            raise GitHubError(f"GitHub could not be asked ({type(error).__name__}).") from error
