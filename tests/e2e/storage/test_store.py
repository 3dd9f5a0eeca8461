"""The store's unit tests, which by themselves use SQLite, on PostgreSQL."""

import os
import re
import subprocess

import pytest
from harness import PROGRAMS, TIMEOUT_S, common_postgres


@pytest.mark.parametrize("suite", ["store", "fleet"])
def test_the_suite_passes_on_postgresql(suite):
    done = subprocess.run(
        [PROGRAMS / "unit-tests", f"--test-suite={suite}"],
        env=os.environ | {"ANEPROF_TEST_POSTGRESQL_URL": common_postgres().new_database()},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"test cases: +(\d+)", done.stdout)[1]) > 0
