"""What only macOS 27 and Xcode have, against stand-ins."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import only_measurement
from python_tools import with_altered_file

STAND_IN = Path(__file__).with_name("system_stand_in.py").read_text()
ON_THE_ANE = {"engine": "coreai", "compute_units": ["cpu_and_neural_engine"]}
XCRUN = r"""#!/bin/sh
[ "$1" = --find ] && exit 0
echo "$@" >"$HOME/xcrun"
for word; do [ "$previous" = --output ] && folder=$word/dense.aimodelc/delegates; previous=$word; done
mkdir -p "$folder/main_ANE_region_0.bc"
echo graph >"$folder/specialized_model_1.mpsgraph"
{rest}
"""
REFUSAL = """echo 'warning: loc("ane_validation_message"("Tensor rank is over 5"("net.py":3:0)))' >&2"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home/bin").mkdir(parents=True)
    return tmp_path / "home"


@pytest.fixture
def start_mac(start_daemon, tmp_path, home):
    tools = with_altered_file("coreai", tmp_path / "tools", "runner/__init__.py", STAND_IN)
    usual = {"HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}", "USE_LOCAL_COREAI": "1"}
    return lambda **more: start_daemon(environment=tools | usual | more)


def codes_of(measurement):
    return {warning["code"] for warning in measurement["warnings"]}


def test_each_ops_device_is_reported_and_only_this_models_cache_is_cleared(start_mac, assets, home):
    other = home / "Library/Caches/coreai-cache/26A1/python" / ("ab" * 32)
    other.mkdir(parents=True)
    mac = start_mac()
    mac.profile(assets / "dense.aimodel", **ON_THE_ANE)
    job = mac.profile(assets / "dense.aimodel", ops=True, **ON_THE_ANE)
    measurement = only_measurement(job)
    assert (home / "loads").read_text().splitlines() == ["ANE cold", "ANE warm", "ANE cold"] * 2
    assert other.exists()
    assert [op["device"] for op in measurement["operations"]] == ["ane", "ane", "ane", "gpu"]
    assert (measurement["ane_regions"], measurement["placement"]["by_count"]["ane"]) == (2, 75)
    assert codes_of(measurement) >= {"other_device", "test_double"}
    text = mac.cli("jobs", job["id"]).stdout
    assert all(words in text for words in ("TEST DOUBLE", "2 ANE regions", "1 of 4 ops ran on the GPU"))


def test_a_refusal_is_measured_fallback(start_mac, assets):
    mac, path = start_mac(), assets / "dense.aimodel"
    fallback = mac.cli_json("fallback", "fallback", path, "--min-ane-percent", "80", status=3)
    assert (fallback["source"], fallback["engine"], fallback["ane_regions"]) == ("measured", "coreai", 2)
    (reason,) = fallback["reasons"]
    assert (reason["ops"], reason["message"]) == (
        ["tanh_3"],
        "Incompatible element type for ANE: expected fp16",
    )
    assert (reason["ane_percent_if_fixed"], "agreement" in fallback) == (None, False)


def test_without_the_private_field_the_times_stand(start_mac, assets):
    job = start_mac(STAND_IN_HAS_NO_RECORDS="1").profile(assets / "dense.aimodel", **ON_THE_ANE)
    measurement = only_measurement(job)
    assert (measurement["status"], measurement["placement"], measurement["ane_regions"]) == ("ok", None, 2)
    assert "details_unavailable" in codes_of(measurement)


def test_a_compiled_model_is_described_but_needs_macos_27(lab, assets, tmp_path):
    compiled = shutil.copytree(assets / "dense.aimodel", tmp_path / "dense.h18p.aimodelc")
    (compiled / "main.mlirb").rename(compiled / "main-h18p.mlirb")
    counts = [{"name": "conv2d", "count": 3}, {"name": "constant", "count": 9}]
    (compiled / "stats.json").write_text(
        json.dumps(
            {"operationDistribution": counts, "storageTypes": [], "computeTypes": ["Float16", "Int32"]}
        )
    )
    model = lab.add_model(compiled)
    assert (model["op_counts"], model["precision"], model["inputs"][0]["name"]) == (
        {"conv2d": 3},
        "float16",
        "x",
    )
    assert "only on macOS 27" in lab.cli("profile", compiled, status=None).stderr


@pytest.mark.parametrize(
    ("rest", "status", "regions", "codes"),
    [
        (
            f'{REFUSAL}; touch "$folder/main_ANE_region_0.bc/main_ANE_region_0.mlir.bc"',
            5,
            1,
            ["refused_by_the_compiler"],
        ),
        (REFUSAL, 3, 0, ["no_ane_region", "refused_by_the_compiler"]),
        ("echo It crashed; exit 9", 5, None, []),
    ],
)
def test_xcode_answers_for_a_phones_chip(start_mac, assets, home, rest, status, regions, codes):
    (home / "bin/xcrun").write_text(XCRUN.format(rest=rest))
    (home / "bin/xcrun").chmod(0o755)
    check = start_mac().cli_json(
        "model-check", "check", assets / "dense.aimodel", "--chip", "a19", status=status
    )
    assert "--platform iOS --architecture h18p" in (home / "xcrun").read_text()
    assert (check.get("ane_regions"), [one["code"] for one in check["findings"]]) == (regions, codes)
    assert ("Tensor rank is over 5" if codes else "It crashed") in json.dumps(check)
