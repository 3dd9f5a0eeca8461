import subprocess

import pytest
from harness import ROOT, Daemon
from python_tools import TOOLS, with_tool


@pytest.fixture(scope="session")
def assets(tmp_path_factory):
    with_tool("coreai")
    folder = tmp_path_factory.mktemp("assets")
    subprocess.run([TOOLS / "coreai/bin/python", ROOT / "tools/coreai_models.py", folder], check=True)
    return folder


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Its Core AI is Apple's own CPU runtime, also on a Mac that has the system's."""
    daemon = Daemon(
        tmp_path_factory.mktemp("daemon"), environment=with_tool("coreai") | {"USE_LOCAL_COREAI": "1"}
    )
    yield daemon
    daemon.stop()
