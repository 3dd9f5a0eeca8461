"""A program from ExecuTorch's own exporter gives the packages that ExecuTorch put inside it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT
from python_tools import WITH_UV
from sample_models.model_builders import run_on, snr_db


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    requirements = ROOT / "environments/python/executorch.txt"
    script = Path(__file__).with_name("export_with_executorch.py")
    command = ["uv", "run", "--no-project", "--python", "3.12", "--with-requirements", requirements]
    subprocess.run([*command, script, folder], check=True, cwd=folder, env=os.environ | WITH_UV)
    return folder


def test_each_partition_has_the_description_and_the_outputs_of_its_package(daemon, exported):
    def package(name):
        (path,) = (exported / name).glob("*/*.mlpackage")
        return path

    def described(model):
        return {key: value for key, value in model.items() if key not in ("name", "warnings")}

    inside, alone = daemon.add_model(exported / "whole.pte"), daemon.add_model(package("whole-0"))
    assert (described(inside), inside["warnings"]) == (described(alone), alone["warnings"])
    sample = np.load(exported / "sample.npz")
    inputs = {alone["inputs"][0]["name"]: sample["x"]}
    outputs = run_on(daemon, exported / "whole.pte", inputs)
    np.testing.assert_equal(outputs, run_on(daemon, package("whole-0"), inputs))
    assert snr_db(*outputs.values(), sample["y"]) > 60

    partitions = daemon.post("/v1/models", {"path": str(exported / "split.pte")}).json(201)["models"]
    assert [described(one) for one in partitions] == [
        described(daemon.add_model(package(f"split-{place}"))) for place in range(2)
    ]
    assert all("sigmoid" in one["warnings"][0]["message"] for one in partitions)
