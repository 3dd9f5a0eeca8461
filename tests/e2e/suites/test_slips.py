"""Ordinary slips with Git and CI, none of which may give a slower model a green check."""

import subprocess

import numpy as np
import pytest
from project import Project, actions_of
from team import copy_model, gates_of, why

pytestmark = pytest.mark.costly

NET = "models/net"
ACCEPT = "Grow it\n\nAneprof-Accept: predict_ms"


def commit_slow_branch(team, net=NET, message="A change"):
    team.branch()
    team.put(net, "slow")
    return team.edit(message=message)


@pytest.mark.parametrize("is_detached", [True, False])
def test_a_workflow_that_a_comment_starts_says_main_whatever_it_checks_out(team, is_detached):
    main = team.start(NET)
    commit_slow_branch(team)
    if is_detached:
        team.git("checkout", "--detach")
    team.suite(status=3, GITHUB_EVENT_NAME="issue_comment", GITHUB_REF_NAME="main", GITHUB_SHA=main)
    assert team.plan("--branch", "main")["base_commits"][0] == main
    assert [len(series["points"]) for series in team.daemon.history(branch="main")] == [1]


def test_a_push_is_recorded_though_the_clones_main_is_behind(team):
    team.start(NET)
    team.git("checkout", "--detach")
    assert team.plan(GITHUB_REF_NAME="main", GITHUB_SHA=team.edit())["base_commits"] == []


@pytest.mark.parametrize(
    "variables",
    [
        {"GIT_BRANCH": "origin/topic"},
        {"BITBUCKET_BRANCH": "topic", "BITBUCKET_PR_DESTINATION_BRANCH": "main"},
    ],
)
def test_a_pull_request_that_ci_merged_into_its_local_main_is_not_recorded(team, variables):
    team.start(NET)
    team.edit()
    plan = team.plan(**variables)
    assert (plan["context"]["branch"], bool(plan["base_commits"])) == ("topic", True)


def test_a_submodule_that_was_not_updated_is_neither_passed_nor_recorded(team, tmp_path):
    store = Project(tmp_path / "store", team.daemon)
    copy_model(team.versions.good, store.folder / f"net{team.extension}")
    good = store.commit()
    team.git("-c", "protocol.file.allow=always", "submodule", "add", str(store.folder), "models")
    team.list(NET)
    team.commit()
    team.suite()
    team.branch()
    team.put(NET, "slow")
    team.git("-C", "models", "add", "--all")
    team.git("-C", "models", "commit", "--message", "Grow it")
    team.commit()
    team.git("-C", "models", "checkout", good)
    assert "git submodule update" in why(team.batch(status=5, GITHUB_REF_NAME="topic"), "base")
    team.git("checkout", "-B", "main")
    assert "git submodule update" in why(team.batch(status=5, GITHUB_REF_NAME="main"), "record")
    team.git("submodule", "update")
    assert gates_of(team.batch()) == {"record": "passed"}


def test_an_old_model_on_the_disk_does_not_stand_in_for_the_commits(team):
    team.start(NET)
    commit_slow_branch(team)
    team.put(NET, "good")
    assert "another model than the disk" in why(team.batch(status=5), "base")


def test_an_acceptance_lapses_for_a_model_that_changes_after_it(team):
    team.start(NET, "models/other")
    commit_slow_branch(team, "models/other", ACCEPT)
    team.put(NET, "slow")
    team.commit()
    assert "the model has changed since" in team.suite(status=3).stdout
    team.suite("--benchmark", "other")
    team.edit(message=ACCEPT)
    team.suite("--benchmark", "net")


def test_an_acceptance_goes_with_its_commit_when_that_is_reverted(team):
    team.start("build/net")
    commit_slow_branch(team, "build/net", ACCEPT)
    assert team.plan()["accept"] == ["predict_ms"]
    team.git("revert", "--no-edit", "HEAD")
    assert "accept" not in team.plan()


def test_a_model_that_main_has_is_not_new_because_its_table_is(team):
    team.put(NET, "good")
    team.put("models/other", "good")
    team.commit()
    team.branch()
    team.list(NET, "models/other")
    team.put(NET, "slow")
    team.commit()
    assert "The branch changed a model that the target branch has" in why(team.batch(status=5), "base")
    team.suite("--benchmark", "other")


def test_a_changed_model_whose_table_was_lost_is_missing(team):
    team.start(NET, "models/other")
    commit_slow_branch(team)
    team.list("models/other")
    team.commit()
    assert actions_of(team.batch(status=5))["net"] == "missing"


@pytest.mark.parametrize("table", ["models/moved", "models/*"])
def test_a_model_that_was_only_moved_keeps_its_base(team, table):
    team.start(table.replace("moved", "net"), models=[NET])
    team.branch()
    team.path(NET).rename(team.path("models/moved"))
    team.list(table)
    team.commit()
    assert actions_of(team.batch()) == {"moved": "unchanged", "net": "removed"}


def test_a_build_from_changes_that_were_stashed_is_not_recorded(team):
    team.edit()
    team.start("build/net")
    (team.folder / "convert.py").write_text("# An experiment.")
    team.put("build/net", "slow")
    # With today's date in the reflog, which the team's other commands do not have.
    stash = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "stash"]
    subprocess.run(stash, cwd=team.folder, env=team.environment, check=True, capture_output=True)
    team.edit("README.md")
    assert "git stash" in why(team.batch(status=3), "record")
    team.put("build/net", "slow")
    assert "Its model changed since the previous record" in team.suite().stdout


def test_an_ignored_model_that_a_branch_did_not_build_again_is_unchecked(team):
    team.start("build/net")
    team.branch()
    team.edit("README.md")
    assert actions_of(team.batch()) == {"net": "unchanged"}
    team.edit()
    assert 'built before the branch\'s "convert.py"' in why(team.batch(status=5), "base")
    team.put("build/net", "good")
    assert actions_of(team.batch()) == {"net": "unchanged"}


def test_a_new_sample_is_no_source_of_an_ignored_model(team):
    def add_sample(name):
        (team.folder / "samples" / name).mkdir(parents=True)
        np.save(team.folder / "samples" / name / "input.npy", np.ones(shape, np.float32))

    shape = team.daemon.add_model(team.versions.good)["inputs"][0]["shape"]
    add_sample("first")
    team.start('build/net\ndataset = "samples"')
    team.branch()
    add_sample("second")
    team.commit()
    assert actions_of(team.batch()) == {"net": "unchanged"}


def test_an_acceptance_lapses_for_an_ignored_model_whose_sources_change_after_it(team):
    team.start("build/net")
    commit_slow_branch(team, "build/net", ACCEPT)
    team.edit("README.md")
    assert "lapsed_accepts" not in team.plan()["suite"]["benchmarks"][0]
    team.edit()
    assert "the model has changed since" in team.suite(status=3).stdout


def test_an_ignored_models_record_is_outdated_by_sources_that_main_changed_since(team):
    team.start("build/net")
    team.edit("README.md")
    team.branch("early")
    team.suite()
    team.git("checkout", "main")
    changed_at = team.edit()
    team.branch()
    team.put("build/net", "good")
    assert changed_at[:12] in why(team.batch(status=5), "base")


def test_a_commit_on_a_local_main_is_compared_until_it_is_pushed(team):
    team.git("update-ref", "refs/remotes/origin/main", team.start(NET))
    team.edit("README.md")
    assert gates_of(team.batch()) == {"record": "passed"}
    team.put(NET, "slow")
    slow = team.commit()
    assert "not on origin" in why(team.batch(status=3), "record")
    team.git("update-ref", "refs/remotes/origin/main", slow)
    assert "worse than at the commit before, which fails no gate." in team.suite().stdout


def test_a_clone_of_a_working_copy_does_not_take_its_branch_for_main(team, tmp_path):
    team.start(NET)
    team.git("branch", "--move", "stable")
    commit_slow_branch(team)
    team.git("clone", str(team.folder), str(tmp_path / "clone"))
    team.folder = tmp_path / "clone"
    assert "main_branch" in team.suite(status=2).stderr


@pytest.mark.parametrize(("message", "status"), [("A change", 5), ("Drop it\n\nAneprof-Accept: base", 0)])
def test_a_partial_build_on_main_is_noticed(team, message, status):
    team.start("build/*", models=["build/net", "build/other"])
    team.remove("build/other")
    team.edit("README.md", message)
    assert actions_of(team.batch(status=status)) == {"net": "submitted", "other": "missing"}


def test_a_slower_model_is_pointed_out_when_only_its_size_is_gated(team):
    team.start(f'{NET}\ngates = ["size_bytes"]\nfloors.size_bytes.percent = 10000')
    commit_slow_branch(team)
    report = team.suite().stdout
    assert "`gates` does not name predict_ms" in report
    assert "Its predict time regressed, but is not among its gates." in report


def test_a_stacked_pull_request_has_mains_base_unless_the_one_below_changed_the_model(team):
    team.start(NET)
    team.branch("lower")
    team.edit()
    commit_slow_branch(team)
    assert gates_of(team.batch(status=3, GITHUB_BASE_REF="lower"))["base"] == "passed"
    team.branch("upper")
    team.edit()
    assert "--base" in why(team.batch(status=3, GITHUB_BASE_REF="topic"), "base")
