"""Converting the same network again does not make a new model, and any real change does."""

import shutil

import numpy as np
import pytest
from coremltools.converters.mil import Builder
from sample_models.coreml_models import convert, editing, save
from sample_models.model_builders import padded_onnx, save_onnx


def network(path, inner="hidden", weight=1.0, activation=Builder.relu, swap=False, output="y"):
    def body(x):
        hidden = Builder.linear(x=x, weight=np.full((16, 16), weight, np.float32), name=inner)
        active = activation(x=hidden, name=inner + "_active")
        return Builder.sub(x=hidden if swap else active, y=active if swap else hidden, name=output)

    return save(convert(body, Builder.TensorSpec((1, 16))), path)


@pytest.mark.parametrize(
    ("change", "is_same"),
    [
        ({}, True),
        ({"inner": "linear_7"}, True),
        ({"weight": 2.0}, False),
        ({"activation": Builder.tanh}, False),
        ({"swap": True}, False),
        ({"output": "z"}, False),
    ],
)
def test_only_the_graph_the_interface_and_the_weights_count(module_daemon, tmp_path, change, is_same):
    again = network(tmp_path / "again.mlpackage", **change)
    with editing(again) as description:
        description.metadata.userDefined["com.github.apple.coremltools.conversion_date"] = "2031-01-01"
    first, second = map(module_daemon.add_model, [network(tmp_path / "first.mlpackage"), again])
    assert first["id"] != second["id"]
    assert (first["content_id"] == second["content_id"]) == is_same


def test_of_the_public_variants_only_the_reconverted_one_is_the_same(module_daemon, shared):
    ids = {
        path.stem: module_daemon.add_model(path)["content_id"] for path in (shared / "cases/gates").iterdir()
    }
    assert ids.pop("reconverted") == ids["good"]
    assert len(set(ids.values())) == len(ids) == 9


def test_an_onnx_model_may_change_its_notes(module_daemon, relu, tmp_path):
    noted = module_daemon.upload(padded_onnx(relu, "Exported again")).json(201)["models"][0]
    other = module_daemon.add_model(save_onnx(tmp_path / "tanh.onnx", "Tanh"))
    assert module_daemon.add_model(relu)["content_id"] == noted["content_id"] != other["content_id"]


def test_a_compiled_model_may_change_its_build_notes(module_daemon, shared, tmp_path):
    source = min(shared.glob("models/**/*.mlmodelc/model.mil"), key=lambda file: file.stat().st_size).parent
    copy = shutil.copytree(source, tmp_path / source.name, copy_function=shutil.copyfile)
    text = (copy / "model.mil").read_text()
    ids = [module_daemon.add_model(copy)["content_id"]]
    for changed in (
        text.replace('"coremlc-version", "', '"coremlc-version", "9'),
        text.replace("    func ", "     func "),
    ):
        assert changed != text
        (copy / "model.mil").write_text(changed)
        ids.append(module_daemon.add_model(copy)["content_id"])
    assert ids[0] == ids[1] != ids[2]


def test_a_change_point_blames_the_model_only_if_its_content_changed(daemon, versions):
    good, reconverted, slow = (daemon.add_model(path)["id"] for path in vars(versions).values())
    levels = [(good, 5), (reconverted, 8), (slow, 20)]
    rows = [
        f"net,{model},c{level}-{step},2026-0{month}-0{step},{level + step / 100}"
        for month, (model, level) in enumerate(levels, 1)
        for step in range(1, 9)
    ]
    daemon.import_results("\n".join(["benchmark,model_id,commit,time,predict_ms", *rows])).json(201)
    (series,) = daemon.history()
    assert [change["changed_with"] for change in series["change_points"]] == [[], ["model"]]
