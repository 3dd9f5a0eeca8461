"""The tables of the C++ code, as the program list-tables prints them."""

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_tables(programs: Path) -> dict[str, Any]:
    tables: dict[str, Any] = json.loads(subprocess.check_output([programs / "list-tables"]))
    return tables
