"""Holds every response to the OpenAPI document that the daemon serves."""

import json
import re

from jsonschema import Draft202012Validator


def closed(schema):
    """The served schemas let later versions add fields. Here a field that they do not describe is a fault."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    if "properties" in copy and "type" in copy:
        copy.setdefault("additionalProperties", False)
    return copy


def parse_events(lines):
    """Yields each server-sent event's data, with its `id` and `event` fields beside it."""
    fields = {}
    for line in lines:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        if name in ("id", "event", "data"):
            fields[name] = value
        elif not name and fields:
            yield fields.get("id"), fields["event"], json.loads(fields["data"])
            fields = {}


class Contract:
    def __init__(self, openapi):
        self.openapi = closed(openapi)

    def check_document(self, schema_name, document):
        self._validate({"$ref": f"#/components/schemas/{schema_name}"}, document)

    def check_response(self, method, target, status, content_type, body):
        responses = self._responses(method, target.partition("?")[0])
        assert str(status) in responses or status >= 400, f"{method} {target} does not declare {status}"
        declared = responses.get(str(status), self.openapi["components"]["responses"]["problem"])
        if method == "HEAD" or "content" not in declared:
            assert body == b""
            return
        media_type = content_type.partition(";")[0]
        schema = declared["content"][media_type].get("schema")
        if media_type == "text/event-stream":
            for _, _, event in parse_events(body.splitlines(keepends=True)):
                self._validate(schema["properties"]["data"]["contentSchema"], event)
        elif schema:
            self._validate(schema, json.loads(body) if media_type.endswith("json") else body.decode())

    def _responses(self, method, path):
        for pattern, operations in self.openapi["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path):
                fallback = operations.get("get", {}) if method == "HEAD" else {}
                return operations.get(method.lower(), fallback).get("responses", {})
        return {}

    def _validate(self, schema, document):
        rooted = schema | {"components": self.openapi["components"]}
        Draft202012Validator(rooted, format_checker=Draft202012Validator.FORMAT_CHECKER).validate(document)
