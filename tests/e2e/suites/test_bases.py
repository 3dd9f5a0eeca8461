"""A base is what the target branch recorded, and it lasts."""

import shutil

import pytest
from harness import QUICK, QUICK_FLAGS, WAIT
from project import actions_of
from team import Team, gates_of, why

pytestmark = pytest.mark.costly

each_place = pytest.mark.parametrize("net", ["models/net", "build/net"])


def assert_regression_is_caught(team, *arguments, **variables):
    batch = team.batch(*arguments, status=3, **variables)
    assert (batch["passed"], gates_of(batch)) == (False, {"predict_ms": "failed", "base": "passed"})
    return batch


def open_slow_branch(team, net, *start):
    team.branch("topic", *start)
    team.put(net, "slow")
    team.edit()


@each_place
def test_a_trial_on_a_new_branch_does_not_become_its_base(team, net):
    team.start(net)
    team.branch()
    team.put(net, "slow")
    assert_regression_is_caught(team)
    team.edit()
    assert_regression_is_caught(team)


@each_place
def test_the_first_record_of_a_commit_stands_until_it_is_replaced(team, net):
    team.start(net)
    team.put(net, "slow")
    trial = team.batch(status=3)
    assert gates_of(trial) == {"predict_ms": "failed", "record": "unchecked"}
    assert "--replace" in why(trial, "record")
    assert [len(series["points"]) for series in team.daemon.history()] == [1]
    open_slow_branch(team, net)
    assert_regression_is_caught(team)
    assert "--replace is for a run that records" in team.suite("--replace", status=2).stderr

    team.git("checkout", "main")
    team.put(net, "slow")
    (job,) = team.batch("--replace", "--record")["jobs"]
    assert [point["job"] for point in team.daemon.history(branch="main")[0]["points"]] == [job["id"]]
    team.git("checkout", "--force", "topic")
    team.put(net, "slow")
    assert actions_of(team.batch()) == {"net": "unchanged"}


@each_place
def test_uncommitted_changes_are_not_recorded_at_a_commit_that_has_no_record_yet(team, net):
    team.edit()
    team.start(net)
    team.edit("README.md")
    team.put(net, "slow")
    (team.folder / "convert.py").write_text("# An experiment.")
    assert "not committed" in why(team.batch(status=3), "record")
    open_slow_branch(team, net)
    assert_regression_is_caught(team)


def test_a_build_in_ci_may_touch_tracked_files(team):
    team.start("build/net")
    team.edit()
    team.put("build/net", "slow")
    (team.folder / "convert.py").write_text("# Rewritten by the build.")
    assert gates_of(team.batch(GITHUB_REF_NAME="main")) == {"record": "passed"}


def test_an_ignored_model_that_another_branch_left_behind_is_not_recorded(team):
    team.start("build/net")
    team.edit("README.md")
    open_slow_branch(team, "build/net")
    team.git("checkout", "main")
    assert "built before this commit was checked out" in why(team.batch(status=3), "record")
    team.git("checkout", "topic")
    assert_regression_is_caught(team)


def test_filling_in_old_commits_records_only_what_was_built_for_them(team):
    team.list("build/net")
    commits = [team.edit() for _ in range(3)]
    team.put("build/net", "slow")
    for commit in commits[:2]:
        team.git("checkout", commit)
        assert gates_of(team.batch(status=5)) == {"record": "unchecked"}
    assert team.daemon.history(branch="main") == []
    for commit in commits[:2]:
        team.git("checkout", commit)
        team.put("build/net", "good")
        team.suite()
    assert [point["commit"] for point in team.daemon.history(branch="main")[0]["points"]] == commits[:2]


@pytest.mark.parametrize("branch", [["--branch", "exp"], [], ["--branch", "main"]])
def test_a_profile_at_the_same_commit_does_not_become_the_base(team, branch):
    commit = team.start("models/net")
    context = ["--project", "asr", "--benchmark", "net", "--commit", commit, *branch]
    report = team.daemon.cli("profile", team.versions.slow, *QUICK_FLAGS, *context).stdout
    assert ("stays the base" in report) == ("main" in branch)
    open_slow_branch(team, "models/net")
    assert_regression_is_caught(team)


def test_a_profile_on_another_branch_is_no_base_even_where_main_has_none(team):
    team.list("models/net")
    team.put("models/net", "good")
    context = {"project": "asr", "benchmark": "net", "branch": "exp", "commit": team.commit()}
    team.daemon.profile(team.versions.slow, context=context)
    open_slow_branch(team, "models/net")
    assert 'The branch "main" has recorded nothing' in why(team.batch(status=5), "base")
    base = {"commit": context["commit"]}
    compare = {"kind": "compare", "pairs": 2, "context": context}
    assert "`base.branch`" in team.daemon.post_job(team.versions.good, base=base, **compare).problem(
        404, "not_found"
    )
    job = team.daemon.profile(team.versions.good, base=base | {"branch": "exp"}, **compare)
    assert job["result"]["comparison"]["base"]["name"] == "slow"


def test_a_record_from_before_the_model_last_changed_is_out_of_date(team):
    team.list("models/net")
    team.put("models/net", "slow")
    team.commit()
    team.suite()
    team.put("models/net", "good")
    improved = team.commit()
    team.edit()
    open_slow_branch(team, "models/net")
    assert f"changed the model at {improved[:12]}" in why(team.batch(status=5), "base")


@pytest.mark.parametrize("flags", [["--branch", "main"], ["--base", "origin/main"], ["--base", "main~0"]])
def test_flags_that_name_main_still_compare(team, flags):
    team.start("models/net")
    team.git("update-ref", "refs/remotes/origin/main", "main")
    open_slow_branch(team, "models/net")
    assert_regression_is_caught(team, *flags)


def test_a_pull_request_cannot_pass_by_recording_or_by_checking_out_its_target(team):
    team.start("models/net")
    pull_request = {"GITHUB_BASE_REF": "main", "GITHUB_HEAD_REF": "topic"}
    refusal = team.suite(status=2, GITHUB_EVENT_NAME="pull_request_target", **pull_request).stderr
    assert "Use the event pull_request" in refusal
    open_slow_branch(team, "models/net")
    assert "nothing would be checked" in team.suite("--record", status=2, **pull_request).stderr
    assert gates_of(team.batch("--base", "HEAD", status=3)) == {"predict_ms": "failed", "base": "unchecked"}
    (team.folder / ".git/HEAD").write_text("damaged")
    assert "Git is needed" in team.suite(status=2).stderr


def test_a_merge_queue_compares_with_the_branch_that_it_merges_into(team):
    team.list("models/net")
    team.put("models/net", "slow")
    team.commit()
    team.suite()
    team.branch("release/1")
    team.put("models/net", "good")
    recorded = team.commit()
    team.suite("--record")
    open_slow_branch(team, "models/net")
    team.git("checkout", "--detach")
    batch = assert_regression_is_caught(team, GITHUB_REF_NAME=f"gh-readonly-queue/release/1/pr-7-{recorded}")
    assert batch["merge_base"] == recorded


def test_a_new_release_branch_has_the_records_of_the_commits_that_it_shares_with_main(team):
    team.start("models/net")
    team.git("branch", "release")
    open_slow_branch(team, "models/net")
    assert_regression_is_caught(team, GITHUB_BASE_REF="release")


def test_a_short_hash_finds_its_base_whichever_side_has_it(daemon, versions):
    whole, other = "3f2a9c1" + "0" * 33, "3f2a9c1" + "f" * 33
    context = {"project": "asr", "benchmark": "net"}

    def batch(commit):
        job = QUICK | {"model": {"path": str(versions.reconverted)}}
        return daemon.post(
            "/v1/batches", {"base_commits": [commit], "context": context, "jobs": [job]}, WAIT
        ).json()

    daemon.profile(versions.good, context=context | {"branch": "main", "commit": whole})
    daemon.profile(versions.good, context=context | {"branch": "main", "commit": "81d07be"})
    assert [batch(commit)["passed"] for commit in ("3f2a9c1", "81d07be" + "1" * 33, "3f2a9c")] == [
        True,
        True,
        False,
    ]
    assert (
        daemon.compare(None, versions.good, base={"commit": whole[:9]}, context=context)["state"]
        == "succeeded"
    )
    daemon.profile(versions.slow, context=context | {"branch": "main", "commit": other})
    assert "Give more of its hash" in batch("3f2a9c1")["entries"][0]["detail"]


@pytest.fixture
def thrifty_team(start_daemon, tmp_path, versions):
    """Its daemon keeps no model that it does not have to."""
    flags = ["--keep-models-days=0", "--keep-unused-s=0", "--keep-main-commits=1", "--clean-up-interval-s=0"]
    return Team(tmp_path / "repository", start_daemon(*flags), versions)


def test_retention_keeps_the_tip_of_whichever_branch_a_suite_records(thrifty_team):
    team = thrifty_team
    team.git("checkout", "-b", "develop")
    team.start("models/net", top='main_branch = "develop"\n')
    team.daemon.cli("clean-up")
    open_slow_branch(team, "models/net")
    assert_regression_is_caught(team)


@pytest.mark.parametrize("known_from", ["its own run", "the run on main"])
def test_retention_keeps_the_base_of_a_branch_that_is_in_use(thrifty_team, known_from):
    team = thrifty_team
    team.start("models/net")
    team.branch()
    tip = team.edit("README.md")
    if known_from == "its own run":
        team.suite()
    team.git("checkout", "main")
    if known_from == "its own run":
        team.git("branch", "--delete", "--force", "topic")
    team.put("models/net", "slow")
    team.commit()
    team.suite()
    team.daemon.cli("clean-up")
    team.git("checkout", "-B", "topic", tip)
    team.put("models/net", "slow")
    team.commit()
    assert_regression_is_caught(team)


@pytest.mark.parametrize("loss", ["deleted", "cleaned up"])
def test_a_base_that_has_gone_is_unchecked_until_it_is_sent_again(thrifty_team, loss):
    team = thrifty_team
    first = team.start("models/net")
    if loss == "deleted":
        team.daemon.cli("delete", team.daemon.jobs()[0]["model"]["id"])
    else:
        team.put("models/net", "slow")
        team.commit()
        team.suite()
        team.daemon.cli("clean-up")
    open_slow_branch(team, "models/net", first)
    assert "deleted, cleaned up or damaged" in why(team.batch(status=5), "base")

    team.git("checkout", first)
    team.put("models/net", "reconverted")
    team.suite()
    team.git("checkout", "--force", "topic")
    assert_regression_is_caught(team)


def test_two_suite_files_without_a_project_keep_their_own_bases(team):
    team.list("models/net", top="", file="asr/aneprof.toml")
    team.list("models/net", top="", file="tts/aneprof.toml")
    team.put("asr/models/net", "slow")
    team.put("tts/models/net", "good")
    team.commit()
    assert [list(actions_of(team.batch(folder))) for folder in ("asr", "tts", "asr")] == [
        ["net"],
        ["tts/net"],
        ["net"],
    ]
    open_slow_branch(team, "tts/models/net")
    assert_regression_is_caught(team, "tts")
    assert actions_of(team.batch("asr")) == {"net": "unchanged"}


def test_a_suite_keeps_its_history_when_it_moves_and_shares_it_with_a_file_for_filling_in(team):
    team.start("models/net", top="")
    team.edit()
    shutil.copy(team.folder / "aneprof.toml", team.folder / "back-fill.toml")
    team.suite("back-fill.toml")
    (team.folder / "back-fill.toml").unlink()
    team.branch()
    (team.folder / "bench").mkdir()
    team.git("mv", "aneprof.toml", "models", "bench")
    team.put("bench/models/net", "slow")
    team.commit()
    assert_regression_is_caught(team, "bench")
    team.git("checkout", "main")
    team.git("merge", "topic")
    team.suite("bench")
    assert [(series["benchmark"], len(series["points"])) for series in team.daemon.history()] == [("net", 3)]


def test_two_repositories_without_a_project_keep_their_own_histories(team, tmp_path):
    team.start("models/net", top="")
    other = Team(tmp_path / "another", team.daemon, team.versions)
    other.edit()
    other.start("models/net", top="")
    assert [series["benchmark"] for series in team.daemon.history()] == ["net", "net (2)"]
