"""The forms in which models arrive."""

import io
import shutil
import stat
import tarfile
import unicodedata
import zipfile
from urllib.parse import quote

import numpy as np
import onnx
import pytest
from harness import EXAMPLE, QUICK_FLAGS
from sample_models import mil_text
from sample_models.model_builders import files_of, run_on, save_onnx_text

FILES = files_of(EXAMPLE)


def inside(folder, files=FILES):
    return {f"{folder}{path}": content for path, content in files.items()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def tarred(files, compression="", **kind):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size = len(content)
            archive.addfile(entry.replace(**kind), io.BytesIO(content))
    return buffer.getvalue()


def tarred_link(link_type):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        entry = tarfile.TarInfo("a.mlpackage/Manifest.json")
        entry.type, entry.linkname = link_type, "elsewhere"
        archive.addfile(entry)
    return buffer.getvalue()


def zipped_link():
    entry = zipfile.ZipInfo("a.mlpackage/Manifest.json")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return zipped({entry: b"elsewhere"})


def as_finder_leaves_it(folder):
    forks = {"._".join(path.rsplit("/", 1)).replace("._", "/._"): b"fork" for path in inside(folder)}
    return {folder: b""} | inside(folder) | inside("__MACOSX/", forks) | {f"{folder}.DS_Store": b"view"}


def unmarked_as_utf8(name):
    """Finder writes UTF-8 names without the flag that says so, which Python's zipfile cannot."""
    stand_in = "?" * len(name.encode())
    return zipped(inside(f"{stand_in}.mlpackage/")).replace(
        f"{stand_in}.mlpackage".encode(), f"{name}.mlpackage".encode()
    )


def upload(daemon, name, content):
    return daemon.post(f"/v1/models?filename={quote(name)}", content)


ARCHIVES = {
    "Archive.zip": (zipped(as_finder_leaves_it("kws.mlpackage/")), "kws"),
    "nested.zip": (zipped(inside("export/v2/kws.mlpackage/") | {"export/README.md": b"notes"}), "kws"),
    "contents.mlpackage.zip": (zipped(FILES), "contents"),
    "contents.zip": (zipped(FILES), "contents"),
    "kws.mlpackage.zip": (zipped(inside("kws.mlpackage/")), "kws"),
    "LOUD.ZIP": (zipped(inside("Kws.MLPackage/")), "Kws"),
    "accents.zip": (unmarked_as_utf8("mon modèle"), "mon modèle"),
    "decomposed.zip": (zipped(inside(unicodedata.normalize("NFD", "modèle.mlpackage/"))), "modèle"),
    "dotted.tar": (tarred(inside("./") | {"./._Manifest.json": b"fork"}), "dotted"),
    "kws.tar.gz": (tarred(inside("mon modèle.mlpackage/"), "gz"), "mon modèle"),
    "kws.tar.bz2": (tarred(inside("kws.mlpackage/"), "bz2"), "kws"),
    "kws.tar.xz": (tarred(inside("kws.mlpackage/"), "xz"), "kws"),
}


@pytest.mark.parametrize("file_name", ARCHIVES)
def test_an_archive_gives_the_model_with_the_id_of_its_folder(module_daemon, tmp_path, file_name):
    content, name = ARCHIVES[file_name]
    (tmp_path / file_name).write_bytes(content)
    (uploaded,) = upload(module_daemon, file_name, content).json(201)["models"]
    (from_cli,) = module_daemon.cli_json("model-list", "inspect", tmp_path / file_name)["models"]
    for model in (uploaded, from_cli, module_daemon.add_model(tmp_path / file_name)):
        assert model["id"] == module_daemon.add_model(EXAMPLE)["id"]
        assert unicodedata.normalize("NFC", model["name"]) == name


@pytest.mark.parametrize(
    ("file_name", "content", "code", "cause"),
    [
        (
            "up.zip",
            zipped(inside("a.mlpackage/") | {"a.mlpackage/../../x": b""}),
            "invalid_path",
            "leads outside",
        ),
        ("absolute.tar", tarred(inside("/a.mlpackage/")), "invalid_path", "leads outside"),
        ("symlink.tar", tarred_link(tarfile.SYMTYPE), "invalid_path", "is a link"),
        ("hard.tar", tarred_link(tarfile.LNKTYPE), "invalid_path", "is a link"),
        ("symlink.zip", zipped_link(), "invalid_path", "is a link"),
        ("cut.zip", zipped(inside("a.mlpackage/"))[:9000], "invalid_model", "not a whole zip or tar"),
        (
            "cut.tar.gz",
            tarred(inside("a.mlpackage/"), "gz")[:9000],
            "invalid_model",
            "not a whole zip or tar",
        ),
        ("page.zip", b"<html>Sign in</html>", "invalid_model", "not a whole zip or tar"),
        ("notes.zip", zipped({"notes.txt": b"none"}), "invalid_model", "holds no model"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_a_bad_archive_is_refused_and_leaves_nothing_behind(daemon, file_name, content, code, cause):
    assert cause in upload(daemon, file_name, content).problem(422, code)
    assert daemon.stored_files() == []


def test_a_broken_model_in_an_archive_does_not_hide_the_others(module_daemon, tmp_path):
    (tmp_path / "mixed.zip").write_bytes(zipped(inside("good.mlpackage/") | {"bad.onnx": b"<html>"}))
    answer = module_daemon.post("/v1/models", {"path": str(tmp_path / "mixed.zip")}).json(201)
    assert ([model["name"] for model in answer["models"]], [one["code"] for one in answer["refused"]]) == (
        ["good"],
        ["invalid_model"],
    )
    done = module_daemon.cli("inspect", tmp_path / "mixed.zip", status=2)
    assert ("good" in done.stdout, "bad.onnx" in done.stderr) == (True, True)


def test_two_paths_of_one_name_are_named_by_their_paths(module_daemon, tmp_path):
    paths = [shutil.copytree(EXAMPLE, tmp_path / folder / "model.mlpackage") for folder in ("old", "new")]
    models = module_daemon.cli_json("model-list", "inspect", *paths)["models"]
    assert [model["name"] for model in models] == list(map(str, paths))


def test_an_archive_that_unpacks_past_the_limit_is_refused(start_daemon):
    daemon = start_daemon("--max-model-bytes", 1_000_000, "--max-model-files", 10)
    assert "--max-model-bytes" in upload(daemon, "a.zip", zipped({"a.onnx": bytes(2_000_000)})).problem(
        413, "too_large"
    )
    many = {f"a.mlmodelc/{number}": b"" for number in range(11)}
    assert "--max-model-files" in upload(daemon, "a.zip", zipped(many)).problem(413, "too_large")


def test_a_folder_with_finder_s_twin_of_a_bundle_holds_one_model(module_daemon, tmp_path):
    mil_text.scaling(tmp_path / "encoder.mlmodelc")
    for litter in (
        "__MACOSX/encoder.mlmodelc/._model.mil",
        "__MACOSX/._encoder.mlmodelc",
        "._encoder.mlmodelc",
        "._a.onnx",
    ):
        (tmp_path / litter).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / litter).write_bytes(b"fork")
    (from_zip,) = upload(module_daemon, "a.zip", zipped(files_of(tmp_path))).json(201)["models"]
    assert (
        from_zip
        == module_daemon.add_model(tmp_path)
        == module_daemon.add_model(tmp_path / "encoder.mlmodelc")
    )


def test_a_package_and_its_compiled_twin_are_profiled_once(module_daemon, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path / "kws.mlpackage")
    mil_text.scaling(tmp_path / "kws.mlmodelc")
    mil_text.scaling(tmp_path / "other.mlmodelc")
    jobs = module_daemon.cli_json("job-list", "profile", tmp_path, *QUICK_FLAGS)["jobs"]
    assert [(job["model"]["name"], job["result"]["model"]["format"]) for job in jobs] == [
        ("kws", "mlpackage"),
        ("other", "mlmodelc"),
    ]


@pytest.mark.parametrize("name", ["Application Support", "100%20sure", "take #2", "modèle 模型"])
def test_a_path_is_taken_literally(module_daemon, tmp_path, name):
    package = shutil.copytree(EXAMPLE, tmp_path / name / f"{name}.mlpackage")
    (from_cli,) = module_daemon.cli_json("job-list", "profile", package, *QUICK_FLAGS)["jobs"]
    for job in (from_cli, module_daemon.profile(package)):
        assert (job["state"], job["model"]["name"]) == ("succeeded", name)


def test_the_links_of_a_hugging_face_cache_are_followed(module_daemon, tmp_path):
    (tmp_path / "blobs").mkdir()
    for number, (path, content) in enumerate(inside("snapshots/main/kws.mlpackage/").items()):
        (tmp_path / f"blobs/{number}").write_bytes(content)
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).symlink_to("../" * path.count("/") + f"blobs/{number}")
    (from_cli,) = module_daemon.cli_json("model-list", "inspect", tmp_path)["models"]
    assert from_cli["id"] == module_daemon.add_model(tmp_path)["id"] == module_daemon.add_model(EXAMPLE)["id"]


def onnx_with_external_data(folder):
    path = save_onnx_text(folder / "scale.onnx", "scale (float[1, 4] x) => (float[1, 4] y) { y = Mul(x, w) }")
    model = onnx.load(path)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([1, 2, 3, 4]), "w"))
    onnx.save(model, path, save_as_external_data=True, location="scale.onnx.data", size_threshold=0)
    return path


@pytest.mark.parametrize(
    ("save", "neighbour"),
    [(onnx_with_external_data, "scale.onnx.data"), (mil_text.scaling, "weights/weight.bin")],
)
def test_a_single_file_brings_the_weights_beside_it(module_daemon, tmp_path, save, neighbour):
    path = save(tmp_path)
    model = module_daemon.add_model(path)
    assert (model["external_files"], model["parameter_count"], model["weight_bytes"]) == ([neighbour], 4, 16)
    assert run_on(module_daemon, path, {"x": np.full((1, 4), 2)})["y"].tolist() == [[2, 4, 6, 8]]
    (from_cli,) = module_daemon.cli_json("model-list", "inspect", path)["models"]
    (from_zip,) = upload(module_daemon, "a.zip", zipped(inside("export/", files_of(tmp_path)))).json(201)[
        "models"
    ]
    assert from_cli["id"] == from_zip["id"] == model["id"]

    (tmp_path / neighbour).unlink()
    assert neighbour in module_daemon.post_job(path).problem(422, "incomplete_model")
