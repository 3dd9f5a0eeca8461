"""The README's opening and the guides that download a public model."""

import re

import pytest
from harness import ROOT, Daemon
from history.test_xcode_reports import op_of, report_of, saved
from manual import Reader, assert_shows, steps_of
from python_tools import WITH_UV, with_tool


@pytest.fixture
def reader(tmp_path):
    tools = with_tool("coremltools") | with_tool("coreai")
    daemon = Daemon(tmp_path / "daemon", environment=tools)
    yield Reader(tmp_path, WITH_UV | tools | {"ANEPROF_URL": daemon.url})
    daemon.stop()


def test_the_readmes_opening(reader):
    for _, commands, shown in steps_of("README.md")[:2]:
        assert_shows(reader.type(commands), shown)


def test_shipping_to_iphones(reader):
    saved(reader.folder, report_of([op_of("first", "conv", "ane", ["cpu", "ane"])]))
    *_, chips, history = reader.follow("docs/guides/iphones.md")
    assert "a19" in chips.lower()
    assert "iPhone 16 Pro" in history


def test_a_transformer_onto_the_neural_engine(reader):
    check, *_, step, better = reader.follow("docs/guides/transformer.md")
    assert "guarded_sqrt" not in check
    assert "def write_cache" in step
    assert "100.0% on the ANE" in better


def test_choosing_a_compression(reader):
    _, ranking, _ = reader.follow("docs/guides/compression.md")
    assert re.search(r"int8 .* passed\n.*int4 .* accuracy failed, placement unchecked", ranking)


def test_ci_without_a_mac(reader):
    reader.follow("docs/guides/ci-without-a-mac.md")
    comment = (reader.folder / "search/comment.md").read_text()
    for quoted in re.findall(r"^> \**(.+?)\**$", (ROOT / "README.md").read_text(), re.MULTILINE):
        assert_shows(comment, quoted)


def test_core_ml_against_core_ai(reader):
    assert "The two sides' outputs agree" in reader.follow("docs/guides/core-ml-or-core-ai.md")[-1]
