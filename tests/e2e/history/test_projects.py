"""A project's summary, marks on several machines, and the list of models."""

import shutil

from harness import EXAMPLE
from made_up_history import import_regressions


def names_in(summary):
    return [row["machines"][0]["series"]["benchmark"] for row in summary["rows"]]


def test_a_summary_lists_the_worst_first_until_they_are_marked(daemon):
    import_regressions(daemon)
    assert daemon.get("/v1/projects").json() == {"projects": [{"name": "asr", "benchmarks": 30}]}
    summary = daemon.get("/v1/projects/asr?limit=4").json()
    assert names_in(summary) == ["b7", "b19", "b28", "b0"]
    assert (summary["machines"], summary["row_count"], summary["worse_count"]) == (
        ["mini-1", "mini-2"],
        30,
        3,
    )
    assert names_in(daemon.get("/v1/projects/asr?order=name&search=B2&limit=2").json()) == ["b2", "b20"]
    assert "asr" in daemon.get("/v1/projects/asx").problem(404, "not_found")

    (change,) = summary["rows"][0]["machines"][0]["series"]["change_points"]
    for request, worse_count in (({}, 3), ({"every_machine": True}, 2)):
        daemon.post(f"/v1/changes/{change['id']}/mark", {"mark": "intended"} | request).json()
        assert daemon.get("/v1/projects/asr").json()["worse_count"] == worse_count


def test_a_model_is_found_by_a_part_of_any_name(daemon, relu):
    daemon.add_model(EXAMPLE)
    daemon.add_model(relu)
    daemon.add_model(shutil.copy(relu, relu.with_name("100%_Done.onnx")))

    def found(*search):
        return sorted(model["name"] for model in daemon.cli_json("model-list", "models", *search)["models"])

    assert found() == ["keyword-spotter", "relu"]
    assert (found("SPOT"), found("%_done"), found("r_lu"), found("%")) == (
        ["keyword-spotter"],
        ["100%_Done"],
        [],
        ["100%_Done"],
    )
    assert "keyword-spotter" in daemon.cli("models").stdout
