"""What each folder of tests may use, since `./dev test AREA` installs nothing else."""

import os
from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "areas.txt"
ROWS = [line.split("|") for line in TABLE.read_text().splitlines() if not line.startswith("#")]
NEEDS = {name.strip(): needs.split() for name, needs, _ in ROWS}


def require(need):
    """Fails a test that would pass only on a machine where another area's packages happen to be installed."""
    area = Path(os.environ.get("PYTEST_CURRENT_TEST", "").partition("::")[0]).parent.name
    assert need in NEEDS.get(area, [need]), f"Add {need} to the needs of {area} in tests/areas.txt."
