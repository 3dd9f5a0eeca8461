"""Every gate ends as passed, failed or unchecked, and only what was checked passes."""

import json
from xml.etree import ElementTree

import pytest
from harness import EXAMPLE, QUICK, QUICK_FLAGS, WAIT, only_measurement
from project import actions_of
from sample_models import coreml_models
from sample_models.model_builders import save_onnx
from team import gates_of, why

pytestmark = pytest.mark.costly

COMPARE_FLAGS = ["--engine=onnxruntime", "--threads=1", "--pairs=5", "--iterations=3", "--warmup-s=0"]
COMPARE_FLAGS += ["--warmup-iterations=0", "--no-interleave"]
each_folder = pytest.mark.parametrize("folder", ["models", "build"])


def assert_is_unchecked(team, *words):
    batch = team.batch(status=5)
    assert (batch["passed"], batch["verdict"], batch["gates"][0]["status"]) == (
        False,
        "inconclusive",
        "unchecked",
    )
    for word in words:
        assert word in json.dumps([entry["gates"] for entry in batch["entries"]]).replace('\\"', '"')
    return batch


@each_folder
@pytest.mark.parametrize("version", ["good", "reconverted"])
def test_a_change_that_leaves_the_network_alone_passes_without_a_job(team, folder, version):
    team.start(f"{folder}/net")
    team.branch()
    team.put(f"{folder}/net", version)
    team.edit("README.md")
    batch = team.batch()
    assert (actions_of(batch), batch["jobs"], batch["passed"]) == ({"net": "unchanged"}, [], True)
    assert gates_of(batch) == {"base": "passed", "predict_ms": "passed"}


@each_folder
def test_a_benchmark_that_the_branch_adds_passes_and_so_does_a_whole_suite(team, folder):
    team.edit()
    team.branch("first")
    team.list(f"{folder}/net")
    team.put(f"{folder}/net", "good")
    assert_is_unchecked(team)
    team.commit()
    assert team.batch()["passed"]

    team.git("checkout", "main")
    team.git("merge", "first")
    team.suite()
    team.branch()
    team.list(f"{folder}/net", f"{folder}/new")
    team.put(f"{folder}/new", "slow")
    team.commit()
    batch = team.batch()
    assert actions_of(batch) == {"net": "unchanged", "new": "no_base"}
    assert "The branch added it" in batch["entries"][1]["detail"]


@pytest.mark.parametrize(("folder", "status"), [("models", 0), ("build", 5)])
def test_a_new_model_under_a_glob_passes_only_if_git_shows_it(team, folder, status):
    team.start(f"{folder}/*", models=[f"{folder}/net"])
    team.branch()
    team.put(f"{folder}/new", "slow")
    team.edit()
    assert actions_of(team.batch(status=status)) == {"net": "unchanged", "new": "no_base"}


def test_a_typo_in_the_project_is_named(team):
    team.start("models/net", top='project = "speech"\n')
    team.branch()
    team.list("models/net", top='project = "speach"\n')
    team.put("models/net", "slow")
    team.commit()
    assert_is_unchecked(team, 'Did you mean "speech"?')
    assert gates_of(team.batch("--accept", "predict_ms", status=5)) == {"base": "unchecked"}


@each_folder
def test_a_renamed_benchmark_is_not_a_new_one(team, folder):
    team.start(f'{folder}/net\nname = "encoder"')
    team.branch()
    team.list(f'{folder}/net\nname = "enc"')
    team.put(f"{folder}/net", "slow")
    team.commit()
    batch = assert_is_unchecked(team, '"encoder" has gone')
    assert actions_of(batch) == {"enc": "no_base", "encoder": "removed"}


@each_folder
def test_a_file_renamed_under_a_glob_is_not_a_new_one(team, folder):
    team.start(f"{folder}/*", models=[f"{folder}/a", f"{folder}/b"])
    team.branch()
    team.remove(f"{folder}/b")
    team.put(f"{folder}/c", "slow")
    team.edit()
    assert actions_of(assert_is_unchecked(team)) == {"a": "unchanged", "c": "no_base", "b": "missing"}
    assert team.suite("--format", "markdown", status=5).stdout.startswith(
        "## aneprof: the base gate is unchecked\n"
    )


@each_folder
def test_a_model_that_a_glob_no_longer_finds_is_missed_until_that_is_accepted(team, folder):
    team.start(f"{folder}/*", "other/net", models=[f"{folder}/a", f"{folder}/b", "other/net"])
    team.edit()
    team.suite("--benchmark", "a")
    team.branch()
    team.remove(f"{folder}/b")
    team.edit()
    assert actions_of(assert_is_unchecked(team, "no longer finds its model"))["b"] == "missing"
    assert actions_of(team.batch("--benchmark", "net")) == {"net": "unchanged"}
    team.edit(message="Drop b\n\nAneprof-Accept: base")
    assert team.batch()["passed"]


@each_folder
def test_a_benchmark_that_the_branch_removes_from_the_file_is_reported_and_passes(team, folder):
    team.start("other/net", f"{folder}/*", models=["other/net", f"{folder}/a"])
    team.branch()
    team.list("other/net")
    team.commit()
    assert actions_of(team.batch()) == {"net": "unchanged", "a": "removed"}
    assert "### Removed from the suite\n\n- `a`" in team.suite("--format", "markdown").stdout

    team.git("checkout", "main")
    team.git("merge", "topic")
    team.branch("next")
    team.list("other/net", "other/new")
    team.put("other/new", "good")
    team.commit()
    assert actions_of(team.batch()) == {"net": "unchanged", "new": "no_base"}


@each_folder
def test_a_new_daemon_has_no_bases_and_says_so(team, start_daemon, folder):
    team.start(f"{folder}/*", models=[f"{folder}/net"])
    team.daemon = start_daemon()
    team.branch()
    team.put(f"{folder}/net", "slow")
    team.edit()
    assert_is_unchecked(team, "This daemon has recorded nothing")
    assert team.suite("--no-wait", status=5)
    team.remove(f"{folder}/net")
    team.put(f"{folder}/renamed", "slow")
    team.edit()
    assert_is_unchecked(team)


@pytest.mark.parametrize(
    ("setting", "gate", "words"),
    [
        ('gates = ["ane_percent"]', "ane_percent", "takes a plan from Core ML"),
        (
            'compute_units = ["cpu_only", "cpu_and_neural_engine"]\nfloors.predict_ms.percent = 9000',
            "predict_ms",
            "cpu_and_neural_engine was not compared",
        ),
    ],
)
def test_a_gate_or_a_setting_that_could_not_be_measured_is_unchecked(team, setting, gate, words):
    team.start("models/net")
    team.branch()
    team.list(f"models/net\n{setting}")
    team.put("models/net", "slow")
    team.commit()
    assert gates_of(assert_is_unchecked(team, words)).items() >= {gate: "unchecked", "base": "passed"}.items()


def test_a_recording_that_lacks_a_requested_setting_is_unchecked(team):
    team.list('models/net\ncompute_units = ["cpu_only", "cpu_and_gpu"]')
    team.put("models/net", "good")
    team.commit()
    assert "cpu_and_gpu was not measured" in why(team.batch(status=5), "measured")


def test_an_intended_change_is_accepted_by_a_flag_or_by_a_commit_of_the_branch(team):
    team.edit(message="An earlier regression\n\nAneprof-Accept: predict_ms")
    team.start("models/net")
    team.branch()
    team.put("models/net", "slow")
    team.commit("Grow the net\n\nAneprof-Accept: predict-ms")
    assert 'Did you mean "predict_ms"?' in team.suite(status=3).stderr
    assert 'Did you mean "predict_ms"?' in team.suite("--accept", "predict", status=2).stderr
    assert team.batch("--accept", "size_bytes,predict_ms")["gates"][0]["accepted_by"] == "request"

    commit = team.edit(message="Say why\n\naneprof-accept: size_bytes, predict_ms\nSigned-off-by: test")
    team.edit()
    batch = team.batch()
    assert (batch["passed"], batch["verdict"], batch["gates"][0]["accepted_by"]) == (
        True,
        "regressed",
        commit,
    )
    for format_name in ("text", "markdown"):
        report = team.daemon.cli("batch", batch["id"], "--format", format_name).stdout
        assert "predict_ms gate is accepted" in report.splitlines()[0]
        assert f"accepted by commit {commit[:12]}" in report


def test_every_report_leads_with_the_worst_gate(team):
    team.start("build/*", models=["build/a", "build/b", "build/c"])
    team.branch()
    team.edit()
    team.put("build/a", "good")
    team.remove("build/b")
    team.put("build/c", "slow")
    batch = team.batch(status=3)
    assert list(gates_of(batch).items()) == [
        ("predict_ms", "failed"),
        ("base", "unchecked"),
    ]

    def report(format_name):
        return team.daemon.cli("batch", batch["id"], "--format", format_name, status=3).stdout

    assert report("text").startswith("The predict_ms gate failed. c: It changed by +")
    assert report("text").count("It changed by +") == 1
    assert "regressed. The predict_ms gate failed. The reason is at the top." in report("text")
    assert report("markdown").startswith("## aneprof: regressed\n\nThe predict_ms gate failed. ")
    cases = ElementTree.fromstring(report("junit")).iter("testcase")
    assert [(case.get("name"), case[0].tag) for case in cases] == [
        ("c", "failure"),
        ("b", "error"),
        ("a", "skipped"),
    ]


def test_compare_exits_with_3_5_or_0(module_daemon, versions):
    def compare(candidate, *flags, status):
        arguments = ["compare", versions.good, candidate, *COMPARE_FLAGS, *flags]
        (job,) = module_daemon.cli_json("job-list", *arguments, status=status)["jobs"]
        return job["result"]["comparison"]

    assert gates_of(compare(versions.slow, status=3)) == {"predict_ms": "failed"}
    assert compare(versions.slow, "--accept", "predict_ms", status=0)["passed"]
    assert compare(versions.good, "--gate", "size_bytes", status=0)["passed"]
    partial = compare(versions.good, "-u", "cpu_only,cpu_and_neural_engine", "--floor-percent=90", status=5)
    assert (partial["passed"], partial["verdict"]) == (False, "inconclusive")
    assert "cpu_and_neural_engine was not compared" in why(partial, "predict_ms")


@pytest.mark.parametrize(
    ("candidate", "status"),
    [
        ([10.3, 9.8, 10.2, 9.7], "passed"),
        ([10.8, 10.1, 10.5, 9.9], "passed"),
        ([14, 9.5, 13, 10], "unchecked"),
        ([30, 3, 25, 4], "unchecked"),
    ],
)
def test_an_inconclusive_timing_passes_only_if_it_leaves_no_real_doubt(
    faulty_daemon, worker, tmp_path, candidate, status
):
    worker.script_times(a=[10] * 4, b=candidate)
    job = faulty_daemon.compare(save_onnx(tmp_path / "a.onnx"), save_onnx(tmp_path / "b.onnx", "Abs"))
    summary = job["result"]["comparison"]
    assert (summary["verdict"], gates_of(summary)) == ("inconclusive", {"predict_ms": status})


def test_stored_jobs_with_one_launch_a_side_are_unchecked(module_daemon, versions):
    jobs = [module_daemon.profile(model)["id"] for model in (versions.good, versions.slow)]
    assert module_daemon.cli("compare", *jobs, status=5).stdout.startswith(
        "The predict_ms gate is unchecked."
    )
    module_daemon.cli("compare", *jobs, "--accept", "predict_ms")


def test_a_comparison_of_one_function_does_not_speak_for_the_others(module_daemon, tmp_path):
    base = coreml_models.multifunction(tmp_path)
    (tmp_path / "changed").mkdir()
    candidate = coreml_models.multifunction(tmp_path / "changed")
    with coreml_models.editing(candidate) as description:
        description.functions[0].input[0].shortDescription = "Changed."
    lenient = {"floors": {"predict_ms": {"percent": 9000}}, "iterations": 10}
    summary = module_daemon.compare(base, candidate, **lenient)["result"]["comparison"]
    assert "Name the `function`" in why(summary, "predict_ms")
    function = module_daemon.add_model(base)["default_function"]
    assert module_daemon.compare(base, candidate, function=function, **lenient)["result"]["comparison"][
        "passed"
    ]


def test_accuracy_that_could_not_be_checked_is_unchecked(faulty_daemon, worker):
    worker.before("reference", "exit 1")
    report = faulty_daemon.cli("profile", EXAMPLE, *QUICK_FLAGS, "--min-snr", "20", status=5).stdout
    assert report.startswith("The accuracy gate is unchecked.")


def test_a_batch_compares_and_also_checks_and_saves_the_outputs(daemon):
    context = {"benchmark": "net"}
    daemon.profile(EXAMPLE, context=context | {"branch": "main", "commit": "c1"})

    def batch(model, **options):
        job = QUICK | {"model": {"path": str(model)}, "pairs": 2, "gates": ["size_bytes"]} | options
        return daemon.post(
            "/v1/batches", {"base_commits": ["c1"], "context": context, "jobs": [job]}, WAIT
        ).json()

    changed = batch(EXAMPLE.parent / "variants/unrolled.mlpackage", min_snr_db=500, save_outputs=True)
    assert actions_of(changed) == {"net": "compared"}
    assert gates_of(changed) == {"size_bytes": "failed", "accuracy": "failed", "base": "passed"}
    (output,) = only_measurement(changed["jobs"][0])["outputs"]
    assert daemon.get(f"/v1/blobs/{output['blob']}").body.startswith(b"\x93NUMPY")
    same = batch(EXAMPLE, min_snr_db=500)
    assert (actions_of(same), gates_of(same)["accuracy"]) == ({"net": "unchanged"}, "failed")
