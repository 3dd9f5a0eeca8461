"""The Python client as users get it: built, installed in a new environment, and run as its manual shows."""

import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib.util import find_spec
from pathlib import Path

import aneprof
import pytest
from harness import ROOT, TIMEOUT_S

SOURCE = ROOT / "clients/python"
# The build back end is borrowed too, so that nothing is downloaded.
BORROWED = ["coremltools", "torch", "numpy", "pandas", "pip", "flit_core"]
# Whatever else is named in the developer's environment must not supply the package.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, status=0, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True, timeout=TIMEOUT_S
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def source_files():
    return sorted(path for path in SOURCE.rglob("*") if "__pycache__" not in path.parts)


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        (self.packages,) = folder.glob("lib/python*/site-packages")
        self.borrowed = self.packages / "borrowed.pth"
        self.borrowed.write_text("".join(f"{Path(find_spec(name).origin).parents[1]}\n" for name in BORROWED))

    def run(self, *arguments, **options):
        return run(self.python, *arguments, cwd=self.folder, **options)

    def install(self, requirement):
        self.run("-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir", requirement)
        origin = self.run("-c", "import aneprof; print(aneprof.__file__)").strip()
        assert Path(origin).samefile(self.packages / "aneprof/__init__.py")


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path / "environment")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built by way of the source distribution."""
    folder, before = tmp_path_factory.mktemp("dist"), source_files()
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, SOURCE, cwd=folder)
    assert source_files() == before
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture
def git_url(tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(SOURCE, repository / "clients/python", ignore=shutil.ignore_patterns("__pycache__"))
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--message", "The client"]):
        run(*git, *command, cwd=repository, GIT_CONFIG_GLOBAL=os.devnull)
    return f"git+{repository.as_uri()}#subdirectory=clients/python"


@pytest.mark.parametrize("requirement", ["wheel", "git_url"])
def test_once_installed_it_runs_the_manuals_example_on_a_converted_model(
    environment, daemon, request, requirement
):
    environment.install(request.getfixturevalue(requirement))
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text(), re.DOTALL
    )
    assert ("ct.convert(" in example, ".save(" in example) == (True, False)
    printed = environment.run("-c", example, ANEPROF_URL=daemon.url)

    (job,) = daemon.jobs()
    assert (job["state"], job["model"]["name"]) == ("succeeded", "encoder")
    assert job["result"]["model"]["op_counts"]["conv"] == 4
    (on_cpu,) = [one for one in job["result"]["measurements"] if one["compute_units"] == "cpu_only"]
    assert on_cpu["inputs"][0]["source"] == "file"
    assert f"{daemon.url}/#/jobs/{job['id']}\n{on_cpu['predict']['median_ms']}\n" in printed
    assert "100.0% on the ANE" in printed
    assert re.search(r"\d +encoder +cpu_only +\d", printed)


def test_it_works_with_no_other_package(environment, wheel, daemon):
    environment.install(wheel)
    environment.borrowed.unlink()
    (example,) = re.findall(r"```python\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)
    shutil.copytree(ROOT / "examples/ane-check.mlpackage", environment.folder / "encoder.mlpackage")
    script = f"{example}\nimport importlib.util; print('NumPy:', importlib.util.find_spec('numpy'))"
    printed = environment.run("-c", script, ANEPROF_URL=daemon.url)
    assert ("cpu_only" in printed, "NumPy: None" in printed) == (True, True)


def test_the_wheel_has_the_projects_version_and_requires_nothing(wheel):
    version = re.search(r"project\(aneprof VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert (wheel.name, aneprof.__version__) == (f"aneprof-{version}-py3-none-any.whl", version)
    with zipfile.ZipFile(wheel) as archive:
        metadata = archive.read(f"aneprof-{version}.dist-info/METADATA").decode()
    assert "Requires-Python: >=3.9" in metadata
    assert [line for line in re.findall("Requires-Dist:.*", metadata) if "extra ==" not in line] == []


def test_a_users_type_checker_sees_the_options_and_the_results(environment, wheel):
    environment.install(wheel)
    environment.borrowed.unlink()
    (environment.folder / "use.py").write_text(
        "import aneprof\n"
        "result = aneprof.profile('m.onnx', compute_units='all', inputs={'x': range(9), 'y': (0, 1)})\n"
        "time: float | None = result.measurements['all'].predict_ms\n"
        "aneprof.profile('m.onnx', launches='3')\n"
        "aneprof.Client().fallback('m.onnx', chips='m4')\n"
        "share: str = aneprof.fallback('m.onnx').ane_percent\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", environment.python, "use.py"]
    report = run(*mypy, cwd=environment.folder, status=1)
    assert re.findall(r"^(.*): error", report, re.MULTILINE) == ["use.py:4", "use.py:5", "use.py:6"]
