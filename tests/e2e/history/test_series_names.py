"""A result lands in its own series, whatever else has its name or its files."""

import shlex

import pytest
from harness import EXAMPLE, QUICK, QUICK_FLAGS, WAIT
from sample_models.model_builders import save_onnx, save_products


def points_by_benchmark(daemon):
    return {series["benchmark"]: len(series["points"]) for series in daemon.history()}


def test_models_of_one_name_in_two_folders_have_their_own_histories(daemon, tmp_path):
    asr, tts = tmp_path / "asr/build/model.onnx", tmp_path / "tts/build/model.onnx"
    daemon.cli("profile", save_onnx(asr), *QUICK_FLAGS)
    report = daemon.cli("profile", save_onnx(tts, "Tanh"), *QUICK_FLAGS).stdout
    assert 'so this one\'s is "tts/model"' in report
    daemon.restart()
    daemon.profile(save_onnx(tts, "Sigmoid", shape=(2, 8)))
    daemon.profile(save_onnx(asr, "Abs"))
    daemon.cli("profile", save_onnx(tts, "Exp"), *QUICK_FLAGS)
    assert points_by_benchmark(daemon) == {"model": 2, "tts/model": 3}
    assert str(tmp_path) not in daemon.get(f"/v1/jobs/{daemon.jobs()[0]['id']}").body.decode()


@pytest.mark.parametrize(
    ("folders", "context"),
    [
        (["runs/1", "runs/2"], {}),
        (["v1", "v2"], {}),
        (["tmpa8x", "tmpq_z"], {}),
        (["old", "new"], {"project": "asr"}),
    ],
)
def test_versions_of_one_model_share_a_history(daemon, tmp_path, folders, context):
    for folder, op in zip(folders, ["Relu", "Tanh"], strict=True):
        daemon.profile(save_onnx(tmp_path / folder / "model.onnx", op), context=context)
    assert points_by_benchmark(daemon) == {"model": 2}


def test_uploads_are_told_apart_by_their_interfaces(daemon, relu, tmp_path):
    products = [save_products(tmp_path / f"{count}.onnx", count) for count in (1, 2)]
    for path in (relu, products[0], save_onnx(tmp_path / "tanh.onnx", "Tanh"), products[1]):
        (model,) = daemon.upload(path.read_bytes(), "model.onnx").json(201)["models"]
        daemon.post("/v1/jobs", QUICK | {"model": {"id": model["id"]}}, WAIT).json()
    assert points_by_benchmark(daemon) == {"model": 2, "model (2)": 2}


def test_a_history_from_before_owners_were_kept_goes_on_with_its_own_model(daemon, tmp_path):
    daemon.profile(save_onnx(tmp_path / "model.onnx"))
    daemon.change_database("DELETE FROM benchmark_owners")
    (tmp_path / "other").mkdir()
    daemon.profile(save_products(tmp_path / "other/model.onnx", 1))
    daemon.profile(save_onnx(tmp_path / "model.onnx", "Tanh"))
    assert points_by_benchmark(daemon) == {"model": 2, "other/model": 1}


def test_a_job_by_id_does_not_take_the_name_that_someone_else_gave_those_files(daemon, relu):
    def name_for(client):
        return client.post("/v1/jobs", QUICK | {"model": {"id": model["id"]}}, WAIT).json()["model"]["name"]

    (model,) = daemon.upload(relu.read_bytes(), "encoder.onnx").json(201)["models"]
    daemon.upload(relu.read_bytes(), "copy.onnx").json(201)
    assert name_for(daemon) == "encoder"
    asr, tts = daemon.user("asr"), daemon.user("tts")
    asr.upload(relu.read_bytes(), "front.onnx").json(201)
    tts.upload(relu.read_bytes(), "vocoder.onnx").json(201)
    assert [name_for(client) for client in (asr, tts, daemon)] == ["front", "vocoder", "encoder"]


def test_a_link_and_a_reproducing_command_carry_their_own_names(daemon, relu):
    daemon.upload(relu.read_bytes(), "first.onnx").json(201)
    job = daemon.profile(
        relu, context={"project": "a team's", "benchmark": "--net", "branch": "main", "commit": "c1"}
    )
    (again,) = daemon.cli_json("job-list", *shlex.split(job["result"]["reproduce"])[1:])["jobs"]
    assert again["model"]["name"] == "relu"
    assert again["request"]["context"] == {"project": "a team's", "benchmark": "--net"}
    assert "name=mine" in daemon.cli("fallback", EXAMPLE, "--predict", "--name", "mine").stdout
