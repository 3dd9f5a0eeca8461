"""Real compare jobs, on a machine that may well be noisy."""

import pytest
from harness import WAIT
from sample_models.model_builders import save_products

JOBS = 40


@pytest.mark.parametrize(
    ("count", "alarms", "allowed"),
    [(10, {"regressed", "improved"}, range(3)), (12, {"regressed"}, range(38, JOBS + 1))],
    ids=["itself", "a fifth more work"],
)
def test_verdicts_can_be_believed(daemon, tmp_path, count, alarms, allowed):
    request = {
        "kind": "compare",
        "engine": "onnxruntime",
        "engine_options": {"threads": 1},
        "gates": ["predict_ms"],
        "warmup_s": 0.02,
        "budget_s": 0.06,
    }
    request |= {
        "base": {"path": str(save_products(tmp_path / "base.onnx", 10))},
        "model": {"path": str(save_products(tmp_path / "new.onnx", count))},
    }
    verdicts = [
        daemon.post("/v1/jobs", request | {"seed": seed}, WAIT).json()["result"]["comparison"]["verdict"]
        for seed in range(JOBS)
    ]
    print(f"\n{count} products against 10:", {verdict: verdicts.count(verdict) for verdict in set(verdicts)})
    assert sum(verdict in alarms for verdict in verdicts) in allowed
