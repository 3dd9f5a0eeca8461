"""Every file that is made from the tables, the schemas and the flags."""

from pathlib import Path

from . import completions
from .api_pages import fields_page, routes_page
from .client_tables import dashboard_tables, python_tables
from .flag_pages import man_page, markdown_page
from .flags import read_program
from .request_fields import request_fields
from .schema_lists import schema_files
from .schemas import Schemas
from .tables import read_tables


def generated_sources(root: Path, programs: Path) -> dict[Path, str]:
    """The programs are built from some of these, so they must be rebuilt before the references."""
    tables, fields = read_tables(programs), request_fields(Schemas(root / "schemas"))
    return schema_files(root / "schemas", tables, fields) | {
        root / "clients/python/src/aneprof/_tables.py": python_tables(tables, fields),
        root / "clients/web/src/api/tables.ts": dashboard_tables(tables),
    }


def generated_references(root: Path, programs: Path) -> dict[Path, str]:
    schemas = Schemas(root / "schemas")
    files = {
        "docs/reference/routes.md": routes_page(schemas),
        "docs/reference/fields.md": fields_page(schemas),
    }
    for name, other, guide in (
        ("aneprof", "aneprofd", "[The command line](cli.md)"),
        ("aneprofd", "aneprof", "[Running the daemon](daemon.md)"),
    ):
        program = read_program(programs / name)
        files[f"docs/reference/{name}.md"] = markdown_page(program, guide)
        files[f"packaging/man/{name}.1"] = man_page(program, other)
        files[f"packaging/completions/bash/{name}"] = completions.bash(program)
        files[f"packaging/completions/zsh/_{name}"] = completions.zsh(program)
        files[f"packaging/completions/fish/{name}.fish"] = completions.fish(program)
    return {root / name: text for name, text in files.items()}
