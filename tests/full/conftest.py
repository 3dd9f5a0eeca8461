import pytest
from harness import Daemon


@pytest.fixture
def daemon(tmp_path):
    daemon = Daemon(tmp_path / "daemon")
    yield daemon
    daemon.stop()
