"""Rewrites the generated files. Its argument is `sources` or `references`."""

import sys
from pathlib import Path

from .generated import generated_references, generated_sources

ROOT = Path(__file__).resolve().parents[2]

generate = {"sources": generated_sources, "references": generated_references}[sys.argv[1]]
for file, text in generate(ROOT, ROOT / "build/bin").items():
    # A file that is written anew would be compiled anew.
    if not file.exists() or file.read_text() != text:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
