"""MiniLM from the real Hub runs by its hf:// name, and agrees with its conversion on Core AI."""

import os
import subprocess
import sys

from harness import Daemon, only_measurement
from python_tools import WITH_UV, with_tool

ADDRESS = "hf://Xenova/all-MiniLM-L6-v2/onnx/model.onnx"
CONVERT = """
import pathlib, sys
import coreai_onnx, onnx
model = onnx.load(sys.argv[1])
for value in (*model.graph.input, *model.graph.output):
    for axis, size in zip(value.type.tensor_type.shape.dim, (1, 64)):
        axis.dim_value = size
coreai_onnx.convert(model).save_asset(pathlib.Path(sys.argv[2]))
"""


def test_minilm_agrees_with_onnx_runtime(tmp_path):
    daemon = Daemon(tmp_path / "daemon", environment=with_tool("coreai"))
    variables = os.environ | WITH_UV | {"ANEPROF_CACHE_DIR": str(tmp_path / "cache")}
    try:
        done = daemon.cli(
            "profile", ADDRESS, "--shape=input_ids=1,64", "--launches=1", "--units=cpu_only", env=variables
        )
        assert "The model is hf://Xenova/all-MiniLM-L6-v2@" in done.stdout
        (source,) = (tmp_path / "cache").rglob("model.onnx")
        converted = tmp_path / "minilm.aimodel"
        packages = ["--with=coreai-onnx==1.2.1", "--with=coreai-core==1.0.0b3"]
        command = [
            "uv",
            "run",
            "--no-project",
            "--isolated",
            f"--python={sys.executable}",
            *packages,
            "python",
            "-c",
            CONVERT,
        ]
        subprocess.run([*command, source, converted], check=True, env=variables)
        options = {
            "engine": "coreai",
            "compute_units": ["cpu_only"],
            "context": {"project": "core-ai"},
        }
        measurement = only_measurement(
            daemon.profile(converted, reference={"path": str(source)}, min_snr_db=60, **options)
        )
        (output,) = measurement["accuracy"]["outputs"]
        print(f"\n{output['snr_db']:.1f} dB, {measurement['predict']['median_ms']:.0f} ms")
        assert measurement["accuracy"]["passed"]
        assert [series["engine"] for series in daemon.history(project="core-ai")] == ["coreai"]
    finally:
        daemon.stop()
