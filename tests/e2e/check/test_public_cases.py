"""The check, on public reports of faults and on shipped models."""

import csv
import json
import subprocess

import op_definitions
import pytest
from harness import TIMEOUT_S


def findings_of(daemon, path):
    command = daemon.cli_command("check", path, "--json")
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False)
    check = json.loads(done.stdout)
    daemon.contract.check_document("model-check", check)
    has_errors = any(finding["severity"] == "error" for finding in check["findings"])
    assert done.returncode == (3 if has_errors else 0 if check["passed"] else 5)
    return check["findings"]


@pytest.mark.costly
def test_each_reported_fault_is_found_and_its_twin_is_clean(module_daemon, shared):
    folder = shared / "cases/hazards"
    with (folder / "cases.tsv").open() as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) == 20
    for case in cases:
        # The converter adds a suffix to the names of the ops that it turns into float16.
        names = tuple(case["ops"].split(","))

        def is_the_fault(finding, case=case, names=names):
            names_it = names == ("-",) or any(op.startswith(names) for op in finding["ops"])
            return finding["kind"] == case["kind"] and names_it

        bad, good = (folder / case["name"] / f"{side}.mlpackage" for side in ("bad", "good"))
        assert any(map(is_the_fault, findings_of(module_daemon, bad))), case["name"]
        for finding in findings_of(module_daemon, good) if good.exists() else []:
            assert (is_the_fault(finding), finding["severity"]) == (False, "warning"), case["name"]


def test_no_shipped_model_has_an_error(module_daemon, shared):
    with (shared / "models/MANIFEST.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    programs = [row["path"] for row in rows if row["form"] in ("mlpackage", "mlmodelc")]
    assert len(programs) == 34
    for path in programs:
        findings = findings_of(module_daemon, shared / "models" / path)
        assert [one["message"] for one in findings if one["severity"] == "error"] == [], path


def test_the_table_of_ops_is_that_of_the_installed_coremltools():
    assert op_definitions.TABLE.read_text() == op_definitions.table_text()
