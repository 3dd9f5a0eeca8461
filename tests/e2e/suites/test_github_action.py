"""From a repository's history to a comment on its pull request."""

import json
import re
import signal
import subprocess
import sys

import pytest
import yaml
from fleet import eventually
from harness import PROGRAMS, ROOT, TIMEOUT_S
from sample_models.model_builders import save_onnx, save_products
from stand_ins.web_stand_in import TOKEN

ACTION = ROOT / "clients/github-action"


@pytest.fixture
def action(project, web, tmp_path):
    def run(status, event=None, **variables):
        files = {
            name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_EVENT_PATH")
        }
        files["GITHUB_STEP_SUMMARY"].write_text("")
        files["GITHUB_EVENT_PATH"].write_text(
            json.dumps({"pull_request": {"number": 7}} if event is None else event)
        )
        environment = (
            project.environment | files | {"GITHUB_API_URL": web.url, "GITHUB_REPOSITORY": "lab/models"}
        )
        environment |= {
            "INPUT_URL": project.daemon.url,
            "INPUT_PROGRAM": PROGRAMS / "aneprof",
            "INPUT_GITHUB_TOKEN": TOKEN,
        }
        environment |= {"GITHUB_HEAD_REF": "wider", "GITHUB_BASE_REF": "main"} if event is None else {}
        done = subprocess.run(
            [sys.executable, "-B", ACTION / "run_suite.py"],
            cwd=project.folder,
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert files["GITHUB_OUTPUT"].read_text().endswith(f"status={status}\n")
        assert TOKEN not in done.stdout + done.stderr
        return files["GITHUB_STEP_SUMMARY"].read_text(), done.stdout

    project.write_suite('project = "asr"\n[[benchmark]]\npath = "net.onnx"\n')
    save_onnx(project.folder / "net.onnx")
    project.commit()
    return run


def test_history_names_the_slow_commit_and_a_slower_branch_fails_in_one_comment(project, web, action):
    commits = []
    for products in [1] * 8 + [40] * 8:
        save_products(project.folder / "net.onnx", products)
        commits.append(project.commit())
    for commit in reversed(commits):
        project.git("checkout", commit)
        project.suite("--benchmark", "net")
    (series,) = project.daemon.history(project="asr", branch="main")
    assert [point["commit"] for point in series["points"]] == commits
    change = max(series["change_points"], key=lambda change: change["percent"])
    assert (change["commit"], change["changed_with"]) == (commits[8], ["model"])

    project.git("checkout", "-b", "wider", "main")
    save_products(project.folder / "net.onnx", 240)
    project.commit()
    summary, _ = action(3)
    assert summary.startswith("## aneprof: regressed\n")
    assert f"Merge base `{commits[-1][:12]}`" in summary
    (comment,) = web.comments
    assert comment["body"].startswith(summary)

    save_products(project.folder / "net.onnx", 40)
    project.commit()
    action(0)
    assert web.comments == [comment]
    assert comment["body"].startswith("## aneprof: no regression\n")


def test_its_comment_is_found_on_a_later_page_and_a_quote_of_it_is_left_alone(web, action):
    action(5)
    marked = web.comments.pop()["body"]
    for _ in range(120):
        web.add_comment(marked, "User")
    action(5)
    action(5)
    assert [comment["user"]["type"] for comment in web.comments[119:]] == ["User", "Bot"]
    assert [request for request in web.requests if request[0] == "PATCH"] == [
        ("PATCH", "/repos/lab/models/issues/comments/120")
    ]
    action(5, INPUT_COMMENT_KEY="m1 -->")
    assert len(web.comments) == 122


def test_without_write_permission_it_keeps_to_the_summary(web, action):
    web.may_write = False
    summary, log = action(5)
    assert "## aneprof: the base gate is unchecked" in summary
    assert "::warning::The report is only in the step summary. GitHub answered 403" in log
    assert web.comments == []


def test_a_push_records_and_asks_github_nothing(project, web, action):
    summary, _ = action(0, event={}, GITHUB_REF_NAME="main")
    assert "1 measured" in summary
    assert (len(project.daemon.history(branch="main")), web.requests) == (1, [])


@pytest.mark.parametrize(
    ("variables", "status", "cause"),
    [
        ({"INPUT_SUITE": "--no such.toml"}, 2, "--no such.toml"),
        ({"INPUT_PROGRAM": "/no/aneprof"}, 2, "set `program`"),
        ({"INPUT_ARGUMENTS": "--tag 'open"}, 2, "No closing quotation"),
    ],
)
def test_a_run_without_a_report_replaces_the_old_verdict(web, action, variables, status, cause):
    action(5, INPUT_COMMENT_KEY="key")
    action(status, INPUT_COMMENT_KEY="key", **variables)
    (comment,) = web.comments
    assert comment["body"].startswith("## aneprof: the suite did not run")
    assert cause in comment["body"]


def test_the_action_hands_its_script_every_input():
    manifest = yaml.safe_load((ACTION / "action.yml").read_text())
    (step,) = manifest["runs"]["steps"]
    read = set(re.findall(r'given\("(\w+)"', (ACTION / "run_suite.py").read_text()))
    assert step["env"] == {
        f"INPUT_{name}": "${{ inputs." + name.lower().replace("_", "-") + " }}" for name in read
    }
    assert len(manifest["inputs"]) == len(read)


def test_a_canceled_workflow_cancels_its_jobs(project, action, tmp_path):
    (step,) = yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]
    (tmp_path / "step.sh").write_text(step["run"])
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(sys.executable)
    environment = project.environment | {
        "PATH": f"{tmp_path}/bin:{project.environment['PATH']}",
        "GITHUB_ACTION_PATH": ACTION,
        "INPUT_URL": project.daemon.url,
        "INPUT_PROGRAM": PROGRAMS / "aneprof",
    }
    # This is how the runner starts a step, and it signals that process alone.
    command = ["bash", "--noprofile", "--norc", "-e", "-o", "pipefail", tmp_path / "step.sh"]
    with project.daemon.queue_held():
        process = subprocess.Popen(command, cwd=project.folder, env=environment)
        (job,) = eventually(project.daemon.jobs)
        process.send_signal(signal.SIGINT)
        state = project.daemon.wait(job["id"])["state"]
    process.wait(TIMEOUT_S)
    assert state == "canceled"


def test_the_daemons_token_is_an_input(project, action):
    token = project.daemon.user("ci").token
    assert "needs a token" in action(2, event={})[0]
    assert token not in "".join(action(0, event={}, INPUT_TOKEN=token))
