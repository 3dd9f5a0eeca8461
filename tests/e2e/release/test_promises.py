"""Programs that were written against a release, and the data that it stored, keep working."""

import json
import re
import shutil
import tarfile
import tomllib
from pathlib import Path

import aneprof
import pytest
from harness import PROGRAMS, QUICK, ROOT, WAIT, common_postgres, digest_of
from reference.schemas import Schemas
from reference.surface import api_facts, surface_of
from sample_models.kernels import scaling, values

RELEASES = sorted(file.parent for file in ROOT.glob("tests/releases/*/surface.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=[release.name for release in RELEASES])


def deliberate_breaks_of(release):
    return tomllib.loads((ROOT / "tests/releases/breaks.toml").read_text()).get(release.name, [])


def broken_without_a_word(release, surface, breaks):
    """Also those that are listed as broken and are not, so that the list cannot go stale."""
    promised = set((release / "surface.txt").read_text().splitlines())
    return sorted((promised - surface) ^ {fact for one in breaks for fact in one.get("facts", [])})


@each_release
def test_no_route_field_flag_or_exit_code_is_gone_or_has_changed_its_type(release):
    assert (
        broken_without_a_word(release, surface_of(ROOT, PROGRAMS, aneprof), deliberate_breaks_of(release))
        == []
    )


@each_release
def test_the_changelog_gives_each_deliberate_break_its_upgrade_step(release):
    steps = (
        (ROOT / "CHANGELOG.md")
        .read_text()
        .partition(f"### Upgrading from {release.name}\n")[2]
        .partition("\n#")[0]
    )
    titles = re.findall(r"^- \*\*(.+?)\*\* \S", steps, re.MULTILINE)
    assert titles == [one["title"] for one in deliberate_breaks_of(release)]


def test_a_break_excuses_only_the_facts_that_it_lists_and_those_must_be_broken():
    release = RELEASES[0]
    first, second, *rest = (release / "surface.txt").read_text().splitlines()
    assert broken_without_a_word(release, set(rest), [{"facts": [first]}]) == [second]
    assert broken_without_a_word(release, {first, second, *rest}, [{"facts": [first]}]) == [first]


@pytest.mark.parametrize(
    ("file", "old", "new", "broken"),
    [
        ("machine.json", '"cpu_count": {', '"cores": {', "field machine.cpu_count is always there"),
        ("openapi.json", '"/v1/changes"', '"/v1/steps"', "route GET /v1/changes 200"),
        ("floor.json", '"number"', '"string"', "field floor.percent takes number"),
        ("common.json", '"cpu_only", ', "", "field measurement.compute_units can be cpu_only"),
        ("job-request.json", '["model"]', '["model", "kind"]', "field job-request needs ['model']"),
    ],
)
def test_such_a_change_would_be_noticed(tmp_path, file, old, new, broken):
    changed = shutil.copytree(ROOT / "schemas", tmp_path / "schemas")
    (changed / file).write_text((changed / file).read_text().replace(old, new))
    assert broken in set(api_facts(Schemas(ROOT / "schemas"))) - set(api_facts(Schemas(changed)))


def cut_to(released, answer):
    """The answer without the fields that came later."""
    if isinstance(released, dict) and isinstance(answer, dict):
        return {key: cut_to(released[key], value) for key, value in answer.items() if key in released}
    if isinstance(released, list) and isinstance(answer, list) and len(released) == len(answer):
        return list(map(cut_to, released, answer))
    return answer


@each_release
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.usefixtures("sqlite")
def test_its_lab_opens_whole_and_goes_on(start_daemon, tmp_path, release, database):
    folder = tmp_path / "daemon-0"
    with tarfile.open(release / f"{database}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    expected = json.loads((folder / "expected.json").read_text())
    # The lab is older than retention would keep.
    flags = ["--machine", "lab", "--clean-up-interval-s", "0"]
    if database == "postgresql":
        server = common_postgres()
        flags += ["--database", server.new_database()]
        dump = shutil.copyfile(folder / "dump.sql", server.folder / "dump.sql")
        server.run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", dump, flags[-1])
    daemon = start_daemon(*flags)

    for target, released in expected["answers"].items():
        assert cut_to(released, daemon.get(target).json()) == released, target
    assert [digest_of(daemon.get(f"/v1/blobs/{blob}").body) for blob in expected["blobs"]] == expected[
        "blobs"
    ]
    keyed = expected["keyed"]
    assert cut_to(keyed["events"], list(daemon.events(keyed["id"]))) == keyed["events"]
    ci = daemon.holding(expected["token"])
    assert (
        ci.post("/v1/jobs", keyed["request"], {"Idempotency-Key": keyed["key"]}).json()["id"] == keyed["id"]
    )
    assert daemon.holding(None).get("/v1/jobs").status == 401
    assert daemon.job(expected["queued"])["state"] == "queued"
    daemon.post("/v1/queue/resume").json()
    assert daemon.wait(expected["queued"])["state"] == "succeeded"

    assert_its_records_are_bases(daemon, keyed["request"])


def assert_its_records_are_bases(daemon, request):
    """The lab recorded its kernel at c1 of main."""
    context = {"project": "asr", "benchmark": "scale", "branch": "topic", "commit": "c2"}
    changed = scaling(daemon.data.with_name("changed") / "scale.mil", values(2))
    archive = shutil.make_archive(changed.parent, "zip", changed.parent)
    models = [request["model"], daemon.upload(Path(archive).read_bytes(), "scale.zip").json(201)["models"][0]]
    jobs = [QUICK | {"model": {"id": model["id"]}, "pairs": 2, "gates": ["size_bytes"]} for model in models]
    batch = daemon.post(
        "/v1/batches", {"base_commits": ["c1"], "context": context, "jobs": jobs}, WAIT
    ).json()
    assert [(entry["action"], entry["base_commit"]) for entry in batch["entries"]] == [
        ("unchanged", "c1"),
        ("compared", "c1"),
    ]
    assert batch["passed"]
