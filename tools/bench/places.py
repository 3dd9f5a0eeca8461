import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build/bin"
EXAMPLE = ROOT / "examples/keyword-spotter.mlpackage"
PUBLIC_MODELS = Path(os.environ.get("ANEPROF_TEST_DATA", ROOT.parent / "shared")).resolve() / "models"
# The peers' environments, and the models that take long to make.
KEPT = ROOT / "build/bench"
