"""The lowering on the newest ONNX Runtime, since Homebrew's is newer than the one that Linux builds with."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions

from harness import PROGRAMS, ROOT

SUITES = ["check_onnxruntime_version", "test_ops", "test_accuracy", "test_public_models"]


def test_the_lowerings_tests_pass_on_the_newest_onnxruntime(tmp_path):
    packages = tmp_path / "packages"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", packages]
    subprocess.run(
        [*install, "--requirement", ROOT / "environments/python/newest-onnxruntime.txt"], check=True
    )
    (package,) = distributions(path=[str(packages)])
    (library,) = packages.glob("onnxruntime/capi/libonnxruntime.*")
    print(f"\nRunning the lowering's tests on ONNX Runtime {package.version}", flush=True)

    # A worker prefers the library in lib/aneprof beside its own folder, where an archive has it.
    shutil.copytree(PROGRAMS, tmp_path / "bin", symlinks=True)
    name = "libonnxruntime.dylib" if sys.platform == "darwin" else "libonnxruntime.so"
    (tmp_path / "lib/aneprof").mkdir(parents=True)
    (tmp_path / "lib/aneprof" / name).symlink_to(library)
    environment = os.environ | {
        "ANEPROF_TEST_BIN": str(tmp_path / "bin"),
        "ANEPROF_TEST_ONNXRUNTIME_VERSION": package.version,
        # Microsoft's own builds would otherwise send it a report of every session.
        "ORT_DISABLE_TELEMETRY": "1",
    }
    command = [sys.executable, "-m", "pytest", *(f"tests/e2e/lowering/{suite}.py" for suite in SUITES)]
    assert subprocess.run(command, cwd=ROOT, env=environment).returncode == 0
