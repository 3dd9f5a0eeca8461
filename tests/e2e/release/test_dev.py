"""`./dev` in a copy of the checkout, on stand-ins for a Mac's programs."""

import os
import re
import shutil
import subprocess
import zipfile

import areas
import pytest
import resolve_for_macos
from harness import PROGRAMS, ROOT, TIMEOUT_S
from stand_ins.mac_stand_in import BUILD_TOOLS, MacStandIn

SCRIPTS = [ROOT / "dev", ROOT / ".ci/run", *ROOT.glob("tools/*.sh")]
# What came with bash 4 or 5, and a script would meet only on the line that uses it.
NEWER_THAN_BASH_3 = re.compile(
    r"\b(mapfile|readarray|coproc|globstar|lastpipe|inherit_errexit|BASHPID|EPOCH(SECONDS|REALTIME))\b"
    r"|\b(declare|local|typeset) -\w*[Aglnu]|\bwait -n|\[ -v |&>>|\|&|;;?&"
    r"|\$\{\w+(\[.\])?([,^]|@\w)|\[-\d\]\}"
)


@pytest.fixture
def stand_in(tmp_path):
    stand_in = MacStandIn(tmp_path / "mac")
    stand_in.add_build_tools()
    return stand_in


@pytest.fixture
def checkout(tmp_path):
    """It has no build folder, so nothing here can touch the real one."""
    checkout = tmp_path.resolve() / "our checkout"
    for folder in ("tools", "environments", "examples", "clients/web/src"):
        shutil.copytree(ROOT / folder, checkout / folder)
    (checkout / "tests").mkdir()
    for pattern in ("dev", "tests/*.txt", "clients/web/*.json"):
        for file in ROOT.glob(pattern):
            shutil.copy(file, checkout / file.relative_to(ROOT))
    return checkout


@pytest.fixture
def dev(checkout, stand_in, tmp_path):
    def run(*arguments, status=0, **variables):
        environment = stand_in.environment | {"HOME": tmp_path, "ANEPROF_TEST_BROWSER": "chromium"}
        done = subprocess.run(
            [checkout / "dev", *arguments],
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def test_a_first_build_installs_and_configures_and_a_second_only_compiles(dev, stand_in, checkout):
    dev("build")
    calls = stand_in.take_calls()
    assert calls.count("brew bundle") == 1
    assert f"-DCMAKE_PREFIX_PATH={stand_in.homebrew}/opt/sqlite;" in calls
    dev("build")
    assert re.findall("^(?:cmake|npm|brew bundle).*", stand_in.take_calls(), re.MULTILINE) == [
        f"cmake --build {checkout}/build --target all"
    ]


@pytest.mark.parametrize("upgraded", ["protobuf", "abseil", "Xcode"])
def test_after_an_upgrade_the_build_starts_afresh(dev, stand_in, upgraded):
    dev("build")
    stand_in.take_calls()
    if upgraded == "Xcode":
        stand_in.add("c++", "echo Apple clang version 21.0.0")
    else:
        stand_in.upgrade(upgraded)
    dev("build")
    assert re.search(r"cmake --fresh .*\n(.*\n)*.* clean\n(.*\n)*.* all\n", stand_in.take_calls())


def test_a_formula_that_was_removed_is_installed_again(dev, stand_in):
    dev("build")
    (stand_in.homebrew / "opt/boost").unlink()
    dev("build")
    assert (stand_in.homebrew / "opt/boost").exists()


@pytest.mark.parametrize(
    ("command", "variables", "expected"),
    [("build", {}, "OFF"), ("package", {}, "OFF"), ("build", {"CI": "true"}, "ON"), ("test", {}, "ON")],
)
def test_a_warning_stops_only_the_tests_and_ci(dev, stand_in, command, variables, expected):
    dev(command, **variables)
    assert re.findall(r"WARNINGS_ARE_ERRORS=(\w+)", stand_in.take_calls()) == [expected]


def test_the_tests_are_strict_also_after_a_lenient_build(dev, stand_in):
    dev("build")
    dev("test")
    assert re.findall(r"WARNINGS_ARE_ERRORS=(\w+)", stand_in.take_calls()) == ["OFF", "ON"]


@pytest.mark.parametrize(("system", "target"), [("14.7.2", "14.4"), ("15.6", "15.0"), ("26.1", "26.0")])
def test_the_programs_need_no_newer_macos_than_homebrews_libraries(dev, stand_in, system, target):
    stand_in.add("sw_vers", f"echo {system}")
    dev("build")
    assert f"-DCMAKE_OSX_DEPLOYMENT_TARGET={target} " in stand_in.take_calls()


def test_the_full_tests_run_each_suite(dev, stand_in):
    dev("test", "--full")
    calls = stand_in.take_calls()
    assert "brew install postgresql@18 seaweedfs" in calls
    assert "tests/full" in calls.split()
    assert calls.count("-m pytest") == 5


def test_an_area_is_repeated_only_where_it_can_be_affected(dev, stand_in):
    dev("test", "--full", "dashboard", "models", "-k", "two words")
    assert re.findall(r"-m pytest --junitxml=build/logs/(\S+)\.xml \S+ \S+ (.*)", stand_in.take_calls()) == [
        ("tests", "tests/e2e/dashboard tests/e2e/models -k two words"),
        ("tests-postgresql", "tests/e2e/models -k two words"),
        ("tests-address", "-m not costly tests/e2e/models -k two words"),
    ]


@pytest.mark.parametrize(
    ("area", "sets"),
    [("suites", ["tests"]), ("tests/e2e/lowering/test_ops.py", ["tests", "torch"])],
)
def test_an_area_installs_only_what_it_needs(dev, stand_in, area, sets):
    dev("test", area)
    calls = stand_in.take_calls()
    assert re.findall(r"--requirement .*/(\w+)\.txt", calls) == sets
    assert "postgresql" not in calls
    dev("test", area)
    assert "--requirement" not in stand_in.take_calls()


def test_the_unit_tests_need_no_python(dev, stand_in):
    dev("test", "--unit", "--test-suite=jobs")
    assert re.findall("^(?:python|unit-tests).*", stand_in.take_calls(), re.MULTILINE) == [
        "unit-tests --test-suite=jobs"
    ]


def test_a_mistaken_choice_of_unit_tests_is_no_pass(dev, stand_in):
    assert "--unit takes no area" in dev("test", "--unit", "jobs", status=2).stderr
    stand_in.add("unit-tests", "echo '[doctest] test cases: 0 | 0 passed'")
    assert "no unit test matches" in dev("test", "--unit", "--test-suite=jbos", status=2).stderr


def test_a_mistyped_area_is_refused_with_the_list_of_areas(dev):
    assert 'no area "suite". The areas are: api check cli ' in dev("test", "suite", status=2).stderr


def test_each_folder_of_tests_is_an_area():
    assert {file.parent.name for file in ROOT.glob("tests/e2e/*/test_*.py")} == set(areas.NEEDS)
    assert list(ROOT.glob("tests/e2e/test_*.py")) == []


def test_lint_takes_its_tools_from_homebrew(dev, stand_in, checkout):
    for folder in ("core", "server", "clients/cli", "cmake"):
        (checkout / folder).mkdir()
    stand_in.add("xargs")
    stand_in.add("shellcheck")
    stand_in.add("actionlint")
    dev("lint")
    assert f"run_clang_tidy.py --llvm {stand_in.homebrew}/opt/llvm" in stand_in.take_calls()


def test_a_package_needs_none_of_the_tests_packages(dev, stand_in):
    dev("package")
    (call,) = re.findall("^python .*", stand_in.take_calls(), re.MULTILINE)
    assert "-m archive" in call


def test_on_linux_a_package_needs_none_either(dev, stand_in):
    stand_in.add("uname", "echo Linux")
    stand_in.add("micromamba", 'mkdir -p "$6/bin" "$6/conda-meta" && ln -s "$mac/bin/python" "$6/bin/"')
    dev("package")
    calls = stand_in.take_calls()
    assert re.findall(r"--file .*/(\w+)\.yml", calls) == ["build", "web", "package"]
    assert "pip" not in calls.split()
    assert "-DWARNINGS_ARE_ERRORS=ON" in calls


def test_the_demo_is_built_and_run(dev, stand_in, tmp_path):
    variables = {"ANEPROF_TEST_BIN": PROGRAMS, "ANEPROF_LOCK_FILE": tmp_path / "lock"}
    # test_demo.py has the demo's own course. Here it ends at its first step.
    done = dev("demo", status=1, ANEPROF_MAX_COOLDOWN_S="never", **variables)
    assert "--target all" in stand_in.take_calls()
    assert "The demo failed with status 1 at: starting aneprofd" in done.stderr
    assert "not running" in dev("demo", "stop").stdout


@pytest.mark.parametrize(
    ("program", "when", "step"),
    [("brew", "bundle", "install"), ("cmake", "--fresh", "configure"), ("cmake", "all", "build")],
)
def test_a_failed_step_is_named_and_its_output_kept_and_the_next_run_repeats_it(
    dev, stand_in, checkout, program, when, step
):
    working = BUILD_TOOLS[program]
    stand_in.add(program, f'case " $* " in *" {when} "*) echo "No space left" >&2; exit 7 ;; esac\n{working}')
    complaint = dev("build", status=1).stderr
    assert "No space left" in complaint
    assert complaint.endswith(
        f'"{step}" failed with status 7. Its output is above, and in build/logs/{step}.log.\n'
    )
    assert "No space left" in (checkout / f"build/logs/{step}.log").read_text()
    stand_in.add(program, working)
    stand_in.take_calls()
    dev("build")
    assert when in stand_in.take_calls().split()


def test_a_command_that_fails_in_silence_is_named(dev, stand_in):
    stand_in.add("cp", "exit 3")
    assert "./dev: stopped with status 3 at: cp " in dev("build", status=3).stderr


def test_failed_tests_say_where_their_evidence_is(dev, stand_in):
    dev("test")
    stand_in.add("python", "exit 1")
    assert "build/logs/tests.xml" in dev("test", status=1).stderr
    assert "--junitxml=build/logs/tests.xml" in stand_in.take_calls()


def test_a_full_run_goes_on_after_a_failed_part_and_then_fails(dev, stand_in):
    dev("test")
    stand_in.add("python", "case $* in *tests-postgresql.xml*) exit 1 ;; esac")
    assert "See build/logs/tests-postgresql.xml. " in dev("test", "--full", status=1).stderr
    assert "tests-thread.xml" in stand_in.take_calls()


def test_the_scripts_use_nothing_that_macos_bash_lacks():
    lines = [line for script in SCRIPTS for line in script.read_text().splitlines()]
    assert [line for line in lines if NEWER_THAN_BASH_3.search(line)] == []


@pytest.mark.parametrize(
    ("platform", "resolves"),
    [("macosx_14_0_arm64", True), ("macosx_15_0_arm64", False), ("manylinux_2_28_aarch64", False)],
)
def test_a_requirement_resolves_only_with_a_wheel_for_the_oldest_mac(
    tmp_path, monkeypatch, platform, resolves
):
    with zipfile.ZipFile(tmp_path / f"sample-1.0-py3-none-{platform}.whl", "w") as wheel:
        wheel.writestr("sample-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n")
    monkeypatch.setenv("UV_CACHE_DIR", os.fspath(tmp_path / "cache"))
    obstacle = resolve_for_macos.obstacle_to(["--no-index", f"--find-links {tmp_path}", "sample"])
    assert obstacle is None if resolves else "platform tag" in obstacle
