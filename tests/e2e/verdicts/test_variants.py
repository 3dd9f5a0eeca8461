"""Several candidates against one original, in one table."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from mcp_server import serving
from networks import BRIEFLY

NAMES = ["good", "palette-1bit", "float32", "palette-8bit"]


@pytest.fixture(scope="module")
def batch(module_daemon, case):
    return module_daemon.cli_json(
        "batch", "compare", *map(case, NAMES), *BRIEFLY, "--gate=outputs,placement", status=3
    )


def test_the_table_is_in_order_of_accuracy_and_marks_the_unbeaten(batch):
    rows = {row["model"]["name"]: row for row in batch["variants"]["rows"]}
    assert list(rows) == ["good", "float32", "palette-8bit", "palette-1bit"]
    assert [[gate["name"] for gate in row["gates"]] for row in rows.values()] == [
        [],
        ["placement"],
        [],
        ["outputs"],
    ]
    assert rows["palette-8bit"]["accuracy"]["snr_db"] == pytest.approx(33, abs=2)
    assert (rows["float32"]["ane_percent"], rows["float32"]["most_hurt"]) == (0, [])
    # Two pairs cannot tell times apart, so the larger model with nothing else to offer is beaten.
    assert [row["unbeaten"] for row in rows.values()] == [True, False, True, True]
    hurt = [weight["snr_db"] for weight in rows["palette-1bit"]["most_hurt"]]
    assert (len(hurt), hurt) == (3, sorted(hurt))


def test_every_format_has_the_table(module_daemon, batch):
    def report(name):
        return module_daemon.get(f"/v1/batches/{batch['id']}/report?format={name}").body.decode()

    assert report("text").startswith("The outputs gate failed.")
    junit = ElementTree.fromstring(report("junit"))
    for text in (report("text"), report("markdown"), junit.find("testsuite/system-out").text):
        assert "ANE, predicted" in text
        assert "compression changed the weights of these layers most" in text
    rows = {row["benchmark"]: row for row in csv.DictReader(io.StringIO(report("csv")))}
    assert [rows["palette-1bit"][column] for column in ("passed", "failed_gates", "unbeaten")] == [
        "false",
        "outputs",
        "true",
    ]
    assert "only compressed differently" in rows["palette-8bit"]["diff"]
    assert module_daemon.import_results(report("csv").encode()).status == 201


def test_python_ranks_them_against_a_reference_of_its_own(client, case):
    options = {
        "engine": "onnxruntime",
        "pairs": 2,
        "iterations": 1,
        "warmup_s": 0,
        "gates": [],
        "interleave": False,
    }
    result = client.compare(
        *map(case, ["good", "palette-1bit", "palette-8bit"]), reference=case("float32"), **options
    )
    assert [(one.model.name, one.passed) for one in result.variants] == [
        ("palette-8bit", True),
        ("palette-1bit", False),
    ]
    assert result.original.snr_db > result.variants[0].snr_db + 10
    assert "against float32" in repr(result)


def test_an_agent_is_told_not_to_keep_a_model_that_gives_garbage(module_daemon, case):
    with serving(module_daemon) as server:
        options = {
            "base": case("good"),
            "candidate": case("palette-1bit"),
            "pairs": 2,
            "iterations": 1,
            "accept": ["predict_ms"],
        }
        finding, next_step, *_ = server.call("compare", **options).splitlines()
        assert finding.startswith("The outputs gate failed.")
        assert "only compressed differently" in finding
        assert next_step.startswith("Next: Do not keep this model")

        queued = json.loads(
            server.call("compare", **options, variants=[case("palette-8bit")], wait_s=0, detail="json")
        )
        assert (
            "no other beats them: palette-8bit."
            in server.call("get_job", id=queued["id"], wait_s=300).splitlines()[0]
        )
