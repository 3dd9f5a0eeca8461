import json
import random
import re

import pytest
from harness import PROGRAMS, QUICK, ROOT, digest_of
from jsonschema import Draft202012Validator, ValidationError
from openapi_spec_validator import validate
from reference.flags import read_program
from reference.tables import read_tables

NAMES = sorted(file.stem for file in (ROOT / "schemas").glob("*.json") if file.stem != "openapi")


def nodes_of(document):
    if isinstance(document, dict):
        yield document
    if isinstance(document, dict | list):
        for child in document.values() if isinstance(document, dict) else document:
            yield from nodes_of(child)


def test_the_openapi_document_is_valid(module_daemon):
    validate(module_daemon.get("/v1/openapi.json").json())


def test_every_documented_route_is_served(module_daemon):
    for pattern, operations in module_daemon.get("/v1/openapi.json").json()["paths"].items():
        for method in operations:
            reply = module_daemon.request(method.upper(), re.sub(r"\{\w+\}", "x", pattern))
            assert reply.status not in (405, 500)
            assert b"There is no route" not in reply.body


@pytest.mark.parametrize("name", NAMES)
def test_a_schema_stands_alone_and_describes_every_field(module_daemon, name):
    schema = module_daemon.get(f"/v1/schemas/{name}").json()
    assert module_daemon.get(f"/v1/schemas/{name}.json").json() == schema
    Draft202012Validator.check_schema(schema)
    for node in nodes_of(schema):
        assert "x-offered" not in node
        assert [
            field for field, rules in node.get("properties", {}).items() if "description" not in rules
        ] == []
        if "$ref" in node:
            target = schema
            for step in node["$ref"].removeprefix("#").split("/")[1:]:
                target = target[step]
            assert isinstance(target, dict)


def test_the_contract_check_can_fail(module_daemon):
    health = module_daemon.get("/healthz").json()
    for wrong in (health | {"undocumented": 1}, health | {"version": 1}, {}):
        with pytest.raises(ValidationError):
            module_daemon.contract.check_response(
                "GET", "/healthz", 200, "application/json", json.dumps(wrong)
            )


def test_a_job_has_the_defaults_that_the_schema_states(daemon, relu):
    fields = daemon.get("/v1/schemas/job-request").json()["properties"]
    defaults = {name: rules["default"] for name, rules in fields.items() if "default" in rules}
    request = daemon.post("/v1/jobs", {"model": {"path": str(relu)}}).json(202)["request"]
    assert defaults["launches"] == 3
    assert {name: request[name] for name in defaults} == defaults


def test_the_daemon_and_jsonschema_agree_on_which_requests_are_valid(module_daemon):
    schema = module_daemon.get("/v1/schemas/job-request").json()
    oracle = Draft202012Validator(schema)
    scalars = [
        None,
        True,
        False,
        -1,
        0,
        1,
        2.0,
        0.5,
        100,
        101,
        600,
        "",
        "x",
        "é" * 1024,
        "x" * 1025,
        "profile",
    ]
    sources = [
        {"constant": 1},
        {"range": [0, 1]},
        {"range": [0]},
        {"blob": "sha256:0"},
        {},
        [1, 2],
        [-1],
        [0.5],
    ]
    values = [*scalars, [], ["all"], ["all", "all"], {}, {"threads": 2}, {"threads": 0}, {"branch": "b"}]
    values += [{"x": source} for source in sources]
    chance = random.Random(0)
    verdicts = []
    for _ in range(600):
        # The model is unknown, so a valid request is refused too, but for another reason.
        request = QUICK | {"model": {"id": digest_of(b"unknown")}}
        request[chance.choice([*schema["properties"], "unknown"])] = chance.choice(values)
        problem = json.loads(module_daemon.post("/v1/jobs", request).body)
        # That `floors` need a base is a rule of the job's kind, and not of the schema.
        is_valid = problem["code"] != "invalid_request" or "need a base" in problem["detail"]
        assert is_valid == oracle.is_valid(request), request
        verdicts.append(is_valid)
    assert set(verdicts) == {True, False}


def test_the_docs_list_every_error_code_and_limit():
    names = [name for flag in read_program(PROGRAMS / "aneprofd").flags for name in flag.names]
    flags = [name for name in names if name.startswith("--max-")]
    docs = "".join((ROOT / f"docs/reference/{page}.md").read_text() for page in ("api", "daemon", "fleet"))
    assert flags
    assert [name for name in read_tables(PROGRAMS)["error_codes"] + flags if f"`{name}`" not in docs] == []
