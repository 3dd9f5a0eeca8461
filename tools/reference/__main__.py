from pathlib import Path

from .generated import generated_files

ROOT = Path(__file__).resolve().parents[2]

for file, text in generated_files(ROOT, ROOT / "build/bin").items():
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
