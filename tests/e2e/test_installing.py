"""The archive of `./dev package`, which starts from `cmake --install`, and what the build refuses."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from harness import PATIENCE_S, QUICK_FLAGS, ROOT, TEST_SETTINGS, run_cli

# A sanitizer's build is not for packaging.
BUILD = ROOT / "build"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("our programs")
    is_mac = sys.platform == "darwin"
    prefix = subprocess.check_output(["brew", "--prefix"], text=True).strip() if is_mac else BUILD / "env"
    command = [sys.executable, "-B", "-m", "archive", BUILD, prefix, folder]
    archive = subprocess.check_output(command, cwd=ROOT / "tools", text=True).strip()
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")
    return Path(archive.removesuffix(".tar.gz"))


def test_the_archive_profiles_and_serves_with_only_its_own_libraries(unpacked, tmp_path):
    # Each loader then names every library that it loads.
    telling = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": tmp_path / "loaded", "DYLD_PRINT_LIBRARIES": "1"}
    options = {"env": TEST_SETTINGS | telling | {"HOME": tmp_path}, "text": True, "stdout": subprocess.PIPE}
    command = [unpacked / "bin/aneprofd", "--listen", "127.0.0.1:0", "--lock-file", tmp_path / "lock"]
    with (
        (tmp_path / "loaded.log").open("w") as log,
        subprocess.Popen(command, stderr=log, **options) as daemon,
    ):
        try:
            url = daemon.stdout.readline().split()[-1]
            model = unpacked / "share/aneprof/examples/keyword-spotter.mlpackage"
            profile = [unpacked / "bin/aneprof", "--url", url, "profile", model, *QUICK_FLAGS]
            assert "succeeded" in subprocess.run(profile, stderr=log, timeout=PATIENCE_S, **options).stdout
            assert b"<title>aneprof</title>" in build_opener(ProxyHandler({})).open(url).read()
        finally:
            daemon.terminate()
    loaded = "".join(file.read_text() for file in tmp_path.glob("loaded.*"))
    assert f"{unpacked}/lib/aneprof/libonnxruntime" in loaded
    assert not re.search(f"{re.escape(str(BUILD))}|/opt/homebrew", loaded)


def test_it_has_the_man_pages_the_completions_and_each_librarys_licence(unpacked):
    share = unpacked / "share"
    for file in (
        "man/man1/aneprofd.1",
        "zsh/site-functions/_aneprof",
        "doc/aneprof/LICENSE",
        "../bin/coreml-cli",
    ):
        assert (share / file).is_file()
    for package in ("onnxruntime", "openssl", "boost", "protobuf", "preact"):
        assert [*share.glob(f"doc/aneprof/licences/*{package}*/*")], package


def test_its_manual_has_no_dead_link(unpacked):
    manual = unpacked / "share/doc/aneprof"
    pages = [*manual.glob("*.md"), *manual.glob("docs/**/*.md")]
    links = [
        page.parent / link for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert len(links) > len(pages)
    assert [link for link in links if not link.exists()] == []


def test_the_version_and_the_commit_are_the_same_everywhere(daemon):
    machine = daemon.get("/v1/machine").json()
    version, commit = machine["aneprof_version"], machine.get("aneprof_commit")
    assert (commit is not None) == (ROOT / ".git").exists()
    assert run_cli("--version").stdout.strip() == (f"{version} (commit {commit})" if commit else version)
    for file in ("Formula/aneprof.rb", "clients/python/src/aneprof/__init__.py"):
        assert f'"{version}"' in (ROOT / file).read_text()


@pytest.mark.parametrize(
    ("source", "included", "is_allowed"),
    [
        ("server/api/a.cpp", '"server/queue/b.hpp"', True),
        ("server/queue/a.cpp", '"server/api/b.hpp"', False),
        ("server/daemon/a.cpp", '"core/model/b.hpp"', False),
        ("core/report/a.hpp", '"clients/cli/b.hpp"', False),
        ("server/api/a.cpp", "<boost/beast.hpp>", False),
    ],
)
def test_the_build_refuses_a_dependency_in_the_wrong_direction(tmp_path, source, included, is_allowed):
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f"#include {included}{os.linesep}")
    command = ["cmake", f"-DROOT={tmp_path}", "-P", ROOT / "cmake/check_layers.cmake"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode == 0, source in done.stderr) == (is_allowed, not is_allowed)
