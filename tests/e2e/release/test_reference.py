"""The lists, pages, man pages and completions that are made from the tables, the schemas and the flags."""

import re
import subprocess

import pytest
from harness import PROGRAMS, ROOT, run_cli
from markdown_it import MarkdownIt
from reference.generated import generated_references, generated_sources


@pytest.mark.parametrize("generate", [generated_sources, generated_references])
def test_they_are_up_to_date(generate):
    stale = [file for file, text in generate(ROOT, PROGRAMS).items() if file.read_text() != text]
    assert stale == [], "Run ./dev docs."


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("aneprof pro", ["profile"]),
        ("aneprof --url u service st", ["start", "stop", "status"]),
        ("aneprof profile token --min-s", ["--min-snr"]),
        ("aneprof token create --sc", ["--scope"]),
        ("aneprof profile mod", []),
        ("aneprofd --tls", ["--tls-certificate", "--tls-key"]),
    ],
)
def test_bash_completes_commands_and_their_own_flags(typed, offered):
    words = typed.split()
    script = f'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _{words[0]}; echo "${{COMPREPLY[@]}}"'
    command = ["bash", "-c", script, ROOT / "packaging/completions/bash" / words[0], *words]
    assert subprocess.check_output(command, text=True).split() == offered


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    for block in MarkdownIt().enable("table").parse(page.read_text()):
        for token in block.children or []:
            if target := token.attrGet("href") or token.attrGet("src"):
                yield target


def test_every_link_of_the_manual_leads_somewhere_and_every_page_is_two_links_from_the_readme():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    broken = []
    for page in pages:
        for link in (link for link in links_of(page) if "://" not in link):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []

    def linked_from(page):
        return {(page.parent / link.partition("#")[0]).resolve() for link in links_of(page)} & set(pages)

    listed = linked_from(ROOT / "README.md")
    assert len(listed) <= 16
    assert listed.union(*map(linked_from, listed)) == set(pages)


def test_the_help_lists_the_everyday_commands_first():
    sections = re.findall(r"^([A-Z ]+):\n +(\S+)", run_cli("--help").stdout, re.MULTILINE)
    assert sections[1] == ("EVERYDAY COMMANDS", "check")
    assert "SUBCOMMANDS" not in dict(sections)
