import os
import socket
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import aneprof
import pytest
from areas import require
from fleet import Fleet
from harness import EXAMPLE, IREE_TOOLS, ROOT, Daemon, common_postgres
from lab_servers import Postgres
from project import Project
from python_tools import with_coremltools
from sample_models.model_builders import save_onnx
from skips import EXCUSES, NO_DOUBLE, NO_SHARED_DATA, NOT_LINUX
from stand_ins.coreml_double import LIBRARY, CoreMlDouble
from stand_ins.faulty_worker import FaultyWorker
from stand_ins.full_disk import FullDisk
from stand_ins.relay import Relay
from stand_ins.web_stand_in import WebStandIn
from team import Team, Versions

SHARED = Path(os.environ.get("ANEPROF_TEST_DATA", ROOT.parent / "shared")).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not any(excuse in str(report.longrepr) for excuse in EXCUSES):
        report.outcome = "failed"
        report.longrepr = f"Only absent data may skip a test: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "models").is_dir():
        pytest.skip(NO_SHARED_DATA)
    return SHARED


@pytest.fixture(scope="session")
def versions(tmp_path_factory):
    return Versions.found_or_made(SHARED, tmp_path_factory.mktemp("versions"))


@pytest.fixture
def sqlite(monkeypatch):
    """For tests of SQLite's file, or of the files beside it, even when the others run on PostgreSQL."""
    monkeypatch.delenv("ANEPROF_TEST_DATABASE", raising=False)


@pytest.fixture
def start_daemon(tmp_path):
    numbers = count()
    with ExitStack() as running:

        def start(*flags, **options):
            daemon = Daemon(tmp_path / f"daemon-{next(numbers)}", *flags, **options)
            running.callback(daemon.stop)
            return daemon

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon()


@pytest.fixture
def used_daemon(daemon, relu):
    daemon.profile(EXAMPLE)
    daemon.profile(relu, context={"branch": "main", "commit": "c1"})
    return daemon


@pytest.fixture(scope="module")
def module_daemon(tmp_path_factory):
    """For tests that neither count jobs nor stop the daemon."""
    daemon = Daemon(tmp_path_factory.mktemp("daemon"))
    yield daemon
    daemon.stop()


@pytest.fixture(scope="module")
def fixer(tmp_path_factory):
    """A daemon that has the tool coremltools."""
    daemon = Daemon(tmp_path_factory.mktemp("daemon"), environment=with_coremltools())
    yield daemon
    daemon.stop()


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path, common_postgres()) as fleet:
        yield fleet


@pytest.fixture
def fragile_fleet(tmp_path):
    """One whose server the test may stop."""
    require("servers")
    with Postgres() as server, Fleet(tmp_path, server) as fleet:
        yield fleet


@pytest.fixture
def worker(tmp_path):
    return FaultyWorker(tmp_path / "faulty")


@pytest.fixture
def faulty_daemon(start_daemon, worker):
    return start_daemon("--worker", worker.path)


@pytest.fixture
def double(tmp_path):
    require("double")
    if not LIBRARY.exists():
        pytest.skip(NO_DOUBLE)
    return CoreMlDouble(tmp_path / "jane doe")


@pytest.fixture
def start_mac(start_daemon, double):
    """Starts a daemon whose workers load the double."""
    return lambda *flags, **options: start_daemon(*flags, environment=double.environment, **options)


@pytest.fixture
def mac(start_mac):
    return start_mac()


@pytest.fixture
def ane(start_mac):
    return start_mac("--allow-engines", "ane")


@pytest.fixture
def iree(start_daemon):
    require("iree")
    return start_daemon("--tool-folders", IREE_TOOLS)


@pytest.fixture
def disk(tmp_path):
    if sys.platform != "linux":
        pytest.skip(NOT_LINUX)
    return FullDisk(tmp_path / "full")


@pytest.fixture
def project(daemon, tmp_path):
    return Project(tmp_path / "our [models]", daemon)


@pytest.fixture
def team(daemon, tmp_path, versions):
    return Team(tmp_path / "repository", daemon, versions)


@pytest.fixture
def web():
    with WebStandIn() as server:
        yield server


@pytest.fixture
def relu(tmp_path):
    return save_onnx(tmp_path / "relu.onnx")


@pytest.fixture
def relay(daemon):
    with Relay(daemon) as server:
        yield server
        server.shutdown()


@pytest.fixture
def client(module_daemon):
    return aneprof.Client(module_daemon.url)


@pytest.fixture
def dead_address():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def home(tmp_path, monkeypatch, dead_address):
    """Keeps the Python client away from a developer's own daemon."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("ANEPROF_DATA_DIR", str(tmp_path / "no daemon"))
    monkeypatch.setenv("ANEPROF_LISTEN", dead_address)
    return tmp_path
