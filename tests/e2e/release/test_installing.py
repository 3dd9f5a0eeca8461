"""The archive of `./dev package`, which starts from `cmake --install`, and what the build refuses."""

import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from archive import macos
from harness import QUICK_FLAGS, ROOT, TEST_SETTINGS, TIMEOUT_S, run_cli
from stand_ins.mac_stand_in import MacStandIn

# A sanitizer's build is not for packaging.
BUILD = ROOT / "build"


def libraries_prefix():
    is_mac = sys.platform == "darwin"
    return subprocess.check_output(["brew", "--prefix"], text=True).strip() if is_mac else BUILD / "env"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("our programs")
    # -S hides the tests' packages, which `./dev package` does not install.
    command = [sys.executable, "-B", "-S", "-m", "archive", BUILD, libraries_prefix(), folder]
    archive = subprocess.check_output(command, cwd=ROOT / "tools", text=True).strip()
    with tarfile.open(archive) as file:
        file.extractall(folder, filter="data")
    return Path(archive.removesuffix(".tar.gz"))


def test_the_archive_profiles_and_serves_with_only_its_own_libraries(unpacked, tmp_path):
    # Each loader then names every library that it loads, in a file, since the daemon keeps a worker's stderr.
    telling = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": tmp_path / "loaded"}
    telling |= {"DYLD_PRINT_LIBRARIES": "1", "DYLD_PRINT_TO_FILE": tmp_path / "loaded.dyld"}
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
            assert "succeeded" in subprocess.run(profile, stderr=log, timeout=TIMEOUT_S, **options).stdout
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
    assert f'"{version}"' in (ROOT / "clients/python/src/aneprof/__init__.py").read_text()
    assert f'tag: "v{version}"' in (ROOT / "Formula/aneprof.rb").read_text()


def test_a_macs_archive_is_named_for_the_newest_macos_that_a_part_of_it_needs(tmp_path, monkeypatch):
    stand_in = MacStandIn(tmp_path)
    command = r"      cmd LC_BUILD_VERSION\n platform 1\n    minos %s\n      sdk 26.0\n"
    stand_in.add("otool", f"printf '{command}' 14.4 15.0 9.0")
    monkeypatch.setenv("PATH", stand_in.environment["PATH"])
    assert macos.name_for([Path("aneprof")]) == "macos15.0"


def test_the_formula_follows_releases_and_is_installed_by_its_full_name():
    formula = (ROOT / "Formula/aneprof.rb").read_text()
    # Homebrew upgrades only when the version changes, which a branch's never does.
    assert re.findall(r"^  (url|head|version) (?:.* (tag|branch):)?", formula, re.MULTILINE) == [
        ("url", "tag"),
        ("head", "branch"),
    ]
    # Homebrew refuses a short name from a tap that is not trusted yet.
    guide = (ROOT / "docs/getting-started.md").read_text()
    (tap,) = re.findall(r"brew tap (\S+)", guide)
    assert set(re.findall(r"brew install (?:--HEAD )?([^\s`]+)", guide)) == {f"{tap}/aneprof"}


def test_a_new_protoc_generates_the_code_again_whatever_its_date(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.28)\nproject(formats NONE)\n"
        "add_library(protobuf_runtime INTERFACE)\n"
        f'add_subdirectory("{ROOT}/schemas/protobuf" formats)\n'
        "set_target_properties(model_formats PROPERTIES LINKER_LANGUAGE CXX)\n"
    )
    protoc = tmp_path / "protoc"

    def generate_with(version):
        protoc.write_text(
            f'#!/bin/sh\n[ "$1" = --version ] && exec echo libprotoc {version}\n'
            f'echo {version} >>"{tmp_path}/runs"\ncd "${{1#*=}}" && shift\n'
            'for file; do touch "${file%.*}.pb.h" "${file%.*}.pb.cc"; done\n'
        )
        protoc.chmod(0o755)
        os.utime(protoc, (0, 0))
        subprocess.run(["cmake", "--build", tmp_path / "build", "--target", "generated-sources"], check=True)

    options = ["-G", "Ninja", f"-DPROTOC={protoc}", "-DCMAKE_CXX_CREATE_STATIC_LIBRARY=true"]
    subprocess.run(["cmake", "-S", tmp_path, "-B", tmp_path / "build", *options], check=True)
    for version in ("35.1", "35.1", "36.0"):
        generate_with(version)
    assert (tmp_path / "runs").read_text().split() == ["35.1", "36.0"]


def test_each_library_that_is_too_old_is_named_before_anything_is_compiled(tmp_path):
    (tmp_path / "boost").mkdir()
    (tmp_path / "boost/version.hpp").write_text('#define BOOST_LIB_VERSION "1_74"\n')
    (tmp_path / "onnxruntime_c_api.h").write_text("#define ORT_API_VERSION 9\n")
    prefix = libraries_prefix()
    kegs = [f"{prefix}/opt/{name}" for name in ("sqlite", "libarchive", "libpq")]
    command = ["cmake", "-S", ROOT, "-B", tmp_path / "build", "-G", "Ninja"]
    command += [f"-DCMAKE_PREFIX_PATH={';'.join(kegs)};{prefix}"]
    command += [f"-DBOOST_HEADERS={tmp_path}", f"-DONNXRUNTIME_HEADERS={tmp_path}"]
    done = subprocess.run(command, capture_output=True, text=True)
    complaint = " ".join(done.stderr.split())
    assert done.returncode != 0
    assert re.findall(r"needs (.*?) or later, and found ([\d.]+)\. ", complaint) == [
        ("Boost 1.88", "1.74"),
        ("ONNX Runtime 1.24", "1.9"),
    ]
    assert "could not be read" not in complaint


@pytest.mark.parametrize(("version", "is_refused"), [("15.0.0.15000309", True), ("16.0.0.16000026", False)])
def test_an_xcode_before_16_is_refused(version, is_refused):
    compiler = ["-DCMAKE_CXX_COMPILER_ID=AppleClang", f"-DCMAKE_CXX_COMPILER_VERSION={version}"]
    command = ["cmake", *compiler, "-P", ROOT / "cmake/least_versions.cmake"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode != 0, "Xcode 16" in done.stderr) == (is_refused, is_refused)


@pytest.mark.parametrize(
    ("source", "included", "is_allowed"),
    [
        ("server/api/a.cpp", '"server/queue/b.hpp"', True),
        ("server/queue/a.cpp", '"server/api/b.hpp"', False),
        ("server/daemon/a.cpp", '"core/model/b.hpp"', False),
        ("server/launch/a.cpp", '"server/jobs/profile/b.hpp"', False),
        ("server/jobs/new_kind/a.cpp", '"server/jobs/measuring/b.hpp"', True),
        ("server/jobs/measuring/a.cpp", '"server/jobs/compare/b.hpp"', False),
        ("server/store/sql/a.cpp", '"server/store/jobs/b.hpp"', False),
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
