"""Every file that is made from the schemas and the flags."""

from pathlib import Path

from . import completions
from .api_pages import fields_page, routes_page
from .flag_pages import man_page, markdown_page
from .flags import read_program
from .schemas import Schemas


def generated_files(root: Path, programs: Path) -> dict[Path, str]:
    schemas = Schemas(root / "schemas")
    files = {
        "docs/reference/routes.md": routes_page(schemas),
        "docs/reference/fields.md": fields_page(schemas),
    }
    for name, other, guide in (
        ("aneprof", "aneprofd", "[The command line](../cli.md)"),
        ("aneprofd", "aneprof", "[Running the daemon](../daemon.md)"),
    ):
        program = read_program(programs / name)
        files[f"docs/reference/{name}.md"] = markdown_page(program, guide)
        files[f"packaging/man/{name}.1"] = man_page(program, other)
        files[f"packaging/completions/bash/{name}"] = completions.bash(program)
        files[f"packaging/completions/zsh/_{name}"] = completions.zsh(program)
        files[f"packaging/completions/fish/{name}.fish"] = completions.fish(program)
    return {root / name: text for name, text in files.items()}
