"""`aneprof suite`: the file, the repository, and downloads."""

import hashlib
import shutil

import numpy as np
import pytest
from harness import EXAMPLE, QUICK_FLAGS, only_measurement
from project import actions_of
from sample_models.model_builders import save_onnx, save_onnx_text

ONE = '[[benchmark]]\npath = "a.onnx"\n'


def names_in(plan):
    return [job["model"]["name"] for job in plan["jobs"]]


def test_main_records_each_benchmark_with_its_own_settings(project):
    save_onnx(project.folder / "a.onnx", shape=("n", 4))
    np.save(project.folder / "x.npy", np.ones((3, 4), np.float32))
    project.write_suite(
        'project = "asr"\n'
        '[[benchmark]]\nname = "long"\npath = "a.onnx"\nshapes.x = [9, 4]\nlaunches = 2\n'
        "floors.predict_ms.percent = 7\n"
        'source = "From the paper"\ntags = ["slow"]\n'
        '[[benchmark]]\npath = "a.onnx"\ninputs.x.file = "x.npy"\n'
    )
    commit = project.commit()
    batch = project.batch()
    assert (batch["state"], batch["verdict"], batch["merge_base"]) == ("finished", None, None)
    long, plain = batch["jobs"]
    assert long["request"]["context"] == {
        "project": "asr",
        "benchmark": "long",
        "branch": "main",
        "commit": commit,
        "commit_time": "2026-03-01T09:30:00.000000Z",
        "source": "From the paper",
        "tags": ["slow"],
    }
    assert (long["request"]["launches"], plain["request"]["launches"]) == (2, 1)
    assert long["request"]["floors"] == {"predict_ms": {"percent": 7}}
    assert [only_measurement(job)["inputs"][0]["shape"] for job in batch["jobs"]] == [[9, 4], [3, 4]]
    assert [series["benchmark"] for series in project.daemon.history(project="asr")] == ["long", "a"]
    assert "2 measured" in project.daemon.cli("batch", batch["id"]).stdout
    assert names_in(project.plan("--tag", "slow")) == ["long"]
    assert 'Did you mean "slow"?' in project.suite("--tag", "sloe", status=2).stderr


def test_a_branch_compares_skips_and_says_what_has_no_base(project):
    project.write_suite(
        '[[benchmark]]\npath = "*.onnx"\ngates = ["size_bytes"]\nfloors.size_bytes.percent = 50\npairs = 2\n'
    )
    for name in ("changed", "same", "broken"):
        save_onnx(project.folder / f"{name}.onnx")
    measured = project.commit()
    project.suite()
    project.commit()
    merge_base = project.commit()
    save_onnx(project.folder / "same.onnx", "Tanh")
    project.commit()
    project.suite("--benchmark", "same")

    project.git("checkout", "-b", "topic", merge_base)
    save_onnx(project.folder / "changed.onnx", "Tanh")
    save_onnx(project.folder / "new.onnx")
    (project.folder / "broken.onnx").write_text("not a model")
    project.commit()
    batch = project.batch(status=2)
    assert actions_of(batch) == {
        "changed": "compared",
        "new": "no_base",
        "same": "unchanged",
        "broken": "refused",
    }
    assert (batch["merge_base"], batch["verdict"]) == (merge_base, "inconclusive")
    assert batch["entries"][0].items() >= {"base_commit": measured, "commits_before_merge_base": 2}.items()
    assert [job["state"] for job in batch["jobs"]] == ["succeeded"] * 2
    text = project.daemon.cli("batch", batch["id"], status=5).stdout
    assert f"its base is from 2 commits earlier, at {measured[:12]}" in text
    assert "refused: aneprof.toml:1: " in text
    assert project.batch("--benchmark", "changed", "--benchmark", "same")["verdict"] == "unchanged"
    assert actions_of(project.batch("--benchmark", "same", "--compare-unchanged")) == {"same": "compared"}


def test_a_renamed_input_is_still_compared_and_fails_the_interface_gate(project):
    project.write_suite(ONE)
    save_onnx(project.folder / "a.onnx")
    project.commit()
    project.suite()
    project.git("checkout", "-b", "topic")
    save_onnx_text(project.folder / "a.onnx", "g (float[4] mel) => (float[4] y) { y = Relu(mel) }")
    project.write_suite(ONE + "inputs.mel.constant = 1\n")
    (entry,) = project.batch(status=3)["entries"]
    assert entry["action"] == "compared"
    assert (entry["gates"][0]["name"], "mel" in entry["gates"][0]["detail"]) == ("interface", True)


def test_globs_and_folders_name_their_models_by_path(project):
    for path in ("m/small/net.onnx", "m/large/net.onnx", "m/.old/net.onnx", "m/._net.onnx"):
        save_onnx(project.folder / path)
    (project.folder / "m/README.md").touch()
    shutil.copytree(EXAMPLE, project.folder / "m/kws.mlpackage")
    project.write_suite(
        '[[benchmark]]\npath = "m/*/net.onnx"\n[[benchmark]]\nname = "all"\npath = "./m/"\n'
        '[[benchmark]]\nname = "star"\npath = "m/*"\n[[benchmark]]\npath = "m/kws.mlpackage/"\n'
    )
    project.commit()
    each = ["kws", "large/net", "small/net"]
    assert names_in(project.plan()) == [
        *each[1:],
        *(f"all/{name}" for name in each),
        *(f"star/{name}" for name in each),
        "kws",
    ]


@pytest.mark.parametrize(
    ("variables", "branch", "compares"),
    [
        ({}, "main", False),
        ({"GITHUB_REF_NAME": "main"}, "main", False),
        ({"GITHUB_REF_NAME": "v1", "GITHUB_REF_TYPE": "tag"}, "main", False),
        (
            {"GITHUB_REF_NAME": "7/merge", "GITHUB_HEAD_REF": "topic", "GITHUB_BASE_REF": "main"},
            "topic",
            True,
        ),
        ({"GITHUB_HEAD_REF": "main", "GITHUB_BASE_REF": "main"}, "main (candidate)", True),
        ({"CI_COMMIT_BRANCH": "trunk", "CI_DEFAULT_BRANCH": "trunk"}, "trunk", False),
        ({"BUILDKITE_BRANCH": "topic"}, "topic", True),
    ],
)
def test_the_ci_names_the_branch_of_a_detached_head(project, variables, branch, compares):
    project.write_suite(ONE)
    save_onnx(project.folder / "a.onnx")
    commit = project.commit()
    project.git("checkout", "--detach")
    plan = project.plan(**variables)
    assert (plan["context"]["branch"], plan["base_commits"]) == (branch, [commit] if compares else [])


@pytest.mark.parametrize("flag", ["--depth=1", "--single-branch"])
def test_a_clone_of_one_branch_does_not_take_it_for_main(project, tmp_path, flag):
    project.write_suite(ONE)
    save_onnx(project.folder / "a.onnx")
    project.commit()
    project.git("branch", "--move", "trunk")
    project.git("clone", project.folder.as_uri(), tmp_path / "whole")
    project.git("checkout", "-b", "topic")
    project.commit()
    project.git("clone", flag, "--branch=topic", project.folder.as_uri(), tmp_path / "part")
    assert 'no branch or commit called "main"' in project.suite(tmp_path / "part", status=2).stderr
    assert project.plan(tmp_path / "whole")["base_commits"] == []


def test_a_commit_that_is_profiled_late_takes_its_place_and_is_found_as_reports_print_it(project, relu):
    first, second = project.commit(), project.commit()
    for commit in (second, first):
        project.daemon.cli("profile", relu, *QUICK_FLAGS, "--commit", commit, cwd=project.folder)
    (series,) = project.daemon.history()
    assert [point["commit"] for point in series["points"]] == [first, second]
    for typed, found in ((first, [first]), (first[:12], [first]), (first[:6], [])):
        jobs = project.daemon.get(f"/v1/jobs?commit={typed}").json()["jobs"]
        assert [job["request"]["context"]["commit"] for job in jobs] == found


def test_without_git_it_records_and_without_the_base_it_says_what_to_fetch(project):
    project.write_suite(ONE)
    save_onnx(project.folder / "a.onnx")
    project.git("checkout", "-b", "topic")
    project.commit()
    assert "fetch-depth: 0" in project.suite(status=2).stderr
    assert project.plan("--record")["context"]["branch"] == "topic"
    shutil.rmtree(project.folder / ".git")
    assert project.plan(GITHUB_SHA="abc", GITHUB_REF_NAME="main")["context"] == {
        "branch": "main",
        "commit": "abc",
    }
    assert "needs Git" in project.suite(status=2, GITHUB_REF_NAME="topic").stderr


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        (ONE + "launchs = 3", 3, 'Did you mean "launches"?'),
        (ONE + "launches = 0", 3, "at least 1"),
        (ONE + 'launches = "3"', 3, "must be an integer"),
        (ONE + 'compute_units = [\n"all",\n"cpu_olny",\n]', 5, 'Did you mean "cpu_only"?'),
        (ONE + "[benchmark.floors.predict_ms]\nprecent = 1", 4, 'Did you mean "percent"?'),
        (ONE + '[defaults]\nengine = "onnxruntim"', 4, 'Did you mean "onnxruntime"?'),
        (ONE + '[defaults]\npath = "a.onnx"', 4, "cannot be a default"),
        (ONE + 'inputs.x.file = "no.npy"', 3, "There is no file"),
        (ONE + "warmup_s = nan", 3, "nan"),
        (ONE + "name = encoder", 3, 'name = "text"'),
        (ONE + "name = “encoder”", 3, "straight quotes"),
        (ONE + 'path = "b.onnx"', 3, "Keep one"),
        (ONE + ONE, 3, "aneprof.toml:1 too"),
        (ONE + '[[benchmark]]\npath = "a.onx"', 4, 'Did you mean "a.onnx"?'),
        (ONE + '[[benchmark]]\npath = "*.mlpackage"', 4, "leads to no model"),
        (ONE + '[[benchmark]]\npath = "**/*.onnx"', 4, "any depth"),
        (ONE + '[[benchmark]]\nname = "b"', 3, "either a `path`"),
        (ONE + '[[benchmark]]\nurl = "https://example.com/b.onnx"', 3, "needs `sha256`"),
        (ONE + '[[benchmark]]\nurl = "https://example.com/b.onnx"\nsha256 = "abc"', 5, "64 hex digits"),
        (ONE + f'[[benchmark]]\nurl = "file:///b.onnx"\nsha256 = "{"a" * 64}"', 4, "use `path`"),
        (ONE + f'[[benchmark]]\nurl = "https://example.com/get"\nsha256 = "{"a" * 64}"', 4, "filename"),
        ('\n[[benchmarks]]\npath = "a.onnx"', 2, 'Did you mean "benchmark"?'),
        ('\n[benchmark]\npath = "a.onnx"', 2, "two brackets"),
        ("", 1, "lists no benchmark"),
    ],
)
def test_a_mistake_gets_its_line_and_a_suggestion_before_anything_is_queued(
    module_daemon, tmp_path, text, line, advice
):
    save_onnx(tmp_path / "a.onnx")
    (tmp_path / "aneprof.toml").write_text(text)
    message = module_daemon.cli("suite", "--record", status=2, cwd=tmp_path).stderr
    assert f"aneprof: aneprof.toml:{line}: " in message
    assert advice in message
    assert module_daemon.get("/v1/jobs").json()["jobs"] == []


def test_a_file_saved_on_windows_reads_the_same(project):
    save_onnx(project.folder / "a.onnx")
    project.write_suite(ONE)
    project.commit()
    clean = project.plan()
    file = project.folder / "aneprof.toml"
    file.write_bytes(file.read_text().strip().replace("\n", "\r\n").encode("utf-8-sig"))
    assert project.plan() == clean


def test_a_download_is_checked_and_kept(project, web, tmp_path):
    archive = shutil.make_archive(tmp_path / "kws", "zip", EXAMPLE.parent, EXAMPLE.name)
    web.files["/store/1"] = content = (tmp_path / archive).read_bytes()
    web.redirects["/kws.mlpackage.zip"] = "/store/1"
    digest = hashlib.sha256(content).hexdigest()
    project.write_suite(
        f'[[benchmark]]\nurl = "{web.url}/kws.mlpackage.zip?download=true"\nsha256 = "{digest.upper()}"\n'
        f'[[benchmark]]\nurl = "{web.url}/store/1?key=secret"\n'
        f'filename = "wrong.zip"\nsha256 = "{"0" * 64}"\n'
        f'[[benchmark]]\nurl = "{web.url}/gone.onnx"\nsha256 = "{"1" * 64}"\n'
    )
    project.commit()
    batch = project.batch(status=2)
    assert actions_of(batch) == {"kws": "submitted", "wrong": "refused", "gone": "refused"}
    assert batch["jobs"][0]["model"]["id"] == project.daemon.add_model(EXAMPLE)["id"]
    _, wrong, gone = (entry["detail"] for entry in batch["entries"])
    assert f"has the SHA-256 {digest}" in wrong
    assert "secret" not in wrong
    assert "status 404" in gone
    (cached,) = (path for path in (tmp_path / "cache").rglob("*") if path.is_file())

    web.requests.clear()
    project.suite("--benchmark", "kws")
    assert web.requests == []
    cached.write_bytes(b"damaged")
    project.suite("--benchmark", "kws")
    assert cached.read_bytes() == content


@pytest.mark.parametrize(
    ("origin", "address"),
    [
        ("git@git.example.com:team/asr.git", "https://git.example.com/team/asr"),
        ("ssh://git@git.example.com:2222/team/sub/asr", "https://git.example.com/team/sub/asr"),
        ("https://ci:se@cret@git.example.com:8443/team/asr.git/", "https://git.example.com:8443/team/asr"),
        ("../asr.git", None),
    ],
)
def test_commits_link_to_origin_without_its_credentials(project, origin, address):
    save_onnx(project.folder / "relu.onnx")
    project.write_suite('[[benchmark]]\npath = "relu.onnx"\n')
    project.git("remote", "add", "origin", origin)
    project.commit()
    assert project.batch()["jobs"][0]["request"]["context"].get("repository") == address


def test_a_comment_links_to_the_address_that_its_readers_use_without_a_password(project):
    save_onnx(project.folder / "relu.onnx")
    project.write_suite('[[benchmark]]\npath = "relu.onnx"\n')
    project.commit()
    comment = project.suite(
        "--format", "markdown", ANEPROF_DASHBOARD_URL="https://ci:secret@lab.example.com/ane/"
    ).stdout
    assert "(<https://lab.example.com/ane/#/batches/" in comment
    assert "ANEPROF_DASHBOARD_URL" in project.suite(status=2, ANEPROF_DASHBOARD_URL="ftp://lab").stderr
    assert len(project.daemon.jobs()) == 1
