import json
from urllib.parse import urlencode

import numpy as np
import pytest
from harness import ROOT, WAIT
from programs import Program
from rule_cases import CASES

RULES = [
    rule
    for kind in ("load", "ane", "numbers")
    for rule in json.loads((ROOT / "core/check" / kind / "rules.json").read_text())
]


def findings_of(daemon, case, path):
    if case.needs_run:
        request = {"kind": "check", "model": {"path": str(path)}} | case.options
        job = daemon.post("/v1/jobs", request, WAIT).json()
        assert job["state"] == "succeeded", job["error"]
        check = job["result"]["check"]
        # A model that was not run would pass for a good one.
        assert check.get("samples"), check
    else:
        query = {name: json.dumps(one) if name == "shapes" else one for name, one in case.options.items()}
        check = daemon.get(f"/v1/models/{daemon.add_model(path)['id']}/check?{urlencode(query)}").json()
    return {finding["code"]: finding for finding in check["findings"]}


def test_each_rule_has_a_case():
    assert sorted({case.code for case in CASES.values()}) == sorted(rule["code"] for rule in RULES)


def test_each_rule_has_a_source_a_message_and_a_fix():
    for rule in RULES:
        assert any(source.startswith("https://") for source in rule["evidence"]), rule["code"]
        assert rule["message"], rule["code"]
        assert rule["fix"], rule["code"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_bad_model_is_found_out(module_daemon, tmp_path, case):
    model = case.build(bad=True)
    findings = findings_of(module_daemon, case, model.save(tmp_path / "bad.mlpackage"))
    assert case.code in findings, [finding["message"] for finding in findings.values()]
    assert findings[case.code]["ops"] == ([model.suspect] if model.suspect else [])


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_good_twin_passes(module_daemon, tmp_path, case):
    findings = findings_of(module_daemon, case, case.build(bad=False).save(tmp_path / "good.mlpackage"))
    faults = [one for one in findings.values() if one["code"] == case.code or one["severity"] == "error"]
    assert [fault["message"] for fault in faults] == []


def test_a_nan_gets_the_cure_of_its_known_cause(module_daemon, tmp_path):
    p = Program()
    hidden = p.sub((1, 8), x=1.0, y=p.cast(p.input(1, 8, name="mask", dtype="int32"), "float16"))
    path = p.giving(p.suspect("mul", x=hidden, y=-np.inf)).save(tmp_path / "mask.mlpackage")
    job = module_daemon.post("/v1/jobs", {"kind": "check", "model": {"path": str(path)}}, WAIT).json()
    cures = {one["code"]: (one["fix"], one.get("recipes")) for one in job["result"]["check"]["findings"]}
    assert cures["nan_result"] == cures["zero_times_infinity"]
