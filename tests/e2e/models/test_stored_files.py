"""Only the files of accepted models are stored, and a damaged one is never measured."""

import os
import shutil
import subprocess
import zipfile

import pytest
from harness import EXAMPLE, QUICK, QUICK_FLAGS, TIMEOUT_S, digest_of, run_cli
from sample_models.model_builders import files_of

WEIGHTS = "Data/com.apple.CoreML/weights/weight.bin"
GOOD_WEIGHTS = (EXAMPLE / WEIGHTS).read_bytes()


def damage(daemon, keep_times=False):
    """Zeroes 4 KiB of the example's stored weights."""
    (file,) = daemon.data.glob(f"*/{digest_of(GOOD_WEIGHTS)[7:]}")
    before = file.stat()
    file.chmod(0o644)
    with file.open("r+b") as stored:
        stored.seek(8192)
        stored.write(bytes(4096))
    if keep_times:
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    return file


def outputs_of(daemon, folder):
    daemon.cli("profile", EXAMPLE, *QUICK_FLAGS, "--save-outputs", folder)
    return files_of(folder)


@pytest.mark.parametrize("circumstance", ["running", "times kept", "stopped"])
def test_the_cli_mends_a_damaged_file_and_measures_the_right_one(daemon, tmp_path, circumstance):
    expected = outputs_of(daemon, tmp_path / "before")
    if circumstance == "stopped":
        daemon.stop()
    file = damage(daemon, keep_times=circumstance != "running")
    if circumstance == "stopped":
        daemon.start()
    assert outputs_of(daemon, tmp_path / "after") == expected
    assert file.read_bytes() == GOOD_WEIGHTS


@pytest.mark.usefixtures("sqlite")
def test_a_job_by_id_is_refused_until_a_verified_upload_replaces_the_file(daemon):
    request = QUICK | {"model": {"id": daemon.add_model(EXAMPLE)["id"]}}
    file = damage(daemon)
    assert "was damaged" in daemon.post("/v1/jobs", request).problem(422, "missing_blob")
    daemon.put_blob(GOOD_WEIGHTS)
    damage(daemon)
    daemon.put_blob(GOOD_WEIGHTS)
    assert file.read_bytes() == GOOD_WEIGHTS
    assert daemon.wait(daemon.post("/v1/jobs", request).json(202)["id"])["state"] == "succeeded"


@pytest.mark.usefixtures("sqlite")
def test_damage_while_a_job_waits_fails_it_and_the_cli_tries_again(daemon, tmp_path):
    expected = outputs_of(daemon, tmp_path / "before")
    command = daemon.cli_command(
        "profile", EXAMPLE, *QUICK_FLAGS, "--debug", "--save-outputs", tmp_path / "after"
    )
    with daemon.queue_held():
        cli = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert cli.stderr.readline().startswith("Job ")
        damage(daemon)
    assert "sent again" in cli.communicate(timeout=TIMEOUT_S)[1]
    assert (cli.returncode, files_of(tmp_path / "after")) == (0, expected)
    assert [job["state"] for job in daemon.jobs()] == ["succeeded", "failed", "succeeded"]


@pytest.mark.usefixtures("sqlite")
def test_a_file_that_is_deleted_during_an_upload_is_sent_again(daemon, relay):
    def lose_the_weights_once(call, answer):
        if call.path.endswith(file.name) and len(relay.sent("PUT", call.path)) == 1:
            file.unlink()
        return answer

    file = daemon.data / "blobs" / digest_of(GOOD_WEIGHTS)[7:]
    relay.edit = lose_the_weights_once
    run_cli("inspect", EXAMPLE, "--url", relay.url)
    assert (len(relay.sent("POST", "/v1/models")), file.read_bytes()) == (2, GOOD_WEIGHTS)


def test_a_refused_model_leaves_no_file_behind(daemon, tmp_path):
    (tmp_path / "notes.txt").write_text("These are private.")
    (tmp_path / "link.onnx").symlink_to(tmp_path / "notes.txt")
    cut = shutil.copytree(EXAMPLE, tmp_path / "cut.mlpackage")
    (cut / WEIGHTS).write_text("These are private.")
    broken = shutil.copytree(cut, tmp_path / "broken.mlpackage")
    (broken / "Manifest.json").write_text("{")
    archive = shutil.make_archive(tmp_path / "broken", "zip", tmp_path, broken.name)

    assert daemon.post("/v1/models", {"path": str(tmp_path / "link.onnx")}).status == 422
    assert daemon.upload(b"These are private.").status == 422
    assert daemon.post_job(cut).status == 422
    for path in (broken, archive, tmp_path / "link.onnx"):
        daemon.cli("inspect", path, status=2)
    assert daemon.stored_files() == []


def test_a_refused_manifest_takes_away_only_what_its_sender_brought_for_it(daemon):
    daemon.add_model(EXAMPLE)
    asr, tts = daemon.user("asr"), daemon.user("tts")
    theirs = tts.put_blob(b"An input of another team's")
    kept = set(daemon.stored_files())
    digests = [theirs, asr.put_blob(GOOD_WEIGHTS), asr.put_blob(b"{")]
    files = [
        {"path": path, "digest": digest}
        for path, digest in zip(["a", "b", "Manifest.json"], digests, strict=True)
    ]
    assert asr.post("/v1/models", {"name": "m.mlpackage", "files": files}).status == 422
    assert set(daemon.stored_files()) == kept


@pytest.mark.parametrize("way", ["path", "body", "manifest", "cli"])
def test_an_archive_leaves_only_its_models_files(daemon, tmp_path, way):
    archive = tmp_path / "all.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr(".env", "PASSWORD=1")
        packed.writestr("notes.txt", "These are private.")
        for path, content in files_of(EXAMPLE).items():
            packed.writestr(f"net.mlpackage/{path}", content)
    if way == "path":
        daemon.add_model(archive)
    elif way == "body":
        daemon.upload(archive.read_bytes(), archive.name).json(201)
    elif way == "manifest":
        files = [{"path": archive.name, "digest": daemon.put_blob(archive.read_bytes())}]
        daemon.post("/v1/models", {"name": archive.name, "files": files}).json(201)
    else:
        daemon.cli("inspect", archive)
    assert set(daemon.stored_files()) == set(map(digest_of, files_of(EXAMPLE).values()))


def test_a_changed_copy_of_a_compiled_model_is_compiled_again(mac):
    def compiles():
        job = mac.profile(EXAMPLE, engine="coreml", cold=False, compute_units=["cpu_only"])
        return job["result"]["measurements"][0]["package_compile_ms"] is not None

    assert [compiles(), compiles()] == [True, False]
    next(
        file for file in mac.data.glob("compiled-models/*/model.mlmodelc/**/*") if file.is_file()
    ).write_bytes(b"")
    assert [compiles(), compiles()] == [True, False]


def test_a_file_that_changes_during_its_upload_is_named(relay, relu):
    def write_on(call, answer):
        if call.method == "PUT":
            relu.write_bytes(relu.read_bytes() + b" ")
        return answer

    relay.edit = write_on
    assert (
        f'"{relu}" changed while it was being sent'
        in run_cli("inspect", relu, "--url", relay.url, status=2).stderr
    )
