"""A damaged model gets a diagnosis."""

import json
import random
import shutil

import pytest
from harness import EXAMPLE, WAIT
from sample_models import coreml_models, mil_text
from sample_models.model_builders import files_of

SPECIFICATION = "Data/com.apple.CoreML/model.mlmodel"
WEIGHTS = "Data/com.apple.CoreML/weights/weight.bin"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 220000000\n"
X = "tensor<fp32, [1, 4]> x"


def failure_of(daemon, path):
    """Why the job was refused or failed. Empty if it succeeded."""
    reply = daemon.post_job(path, WAIT, cold=False, launch_timeout_s=30)
    return (reply.json()["error"] or {}) if reply.status == 200 else json.loads(reply.body)


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "copy.mlpackage")


@pytest.fixture
def compiled(shared, tmp_path):
    (original,) = shared.glob("models/silero-v6/*.mlmodelc")
    return shutil.copytree(original, tmp_path / "copy.mlmodelc", copy_function=shutil.copyfile)


@pytest.mark.parametrize("file", ["Manifest.json", SPECIFICATION, WEIGHTS])
def test_a_git_lfs_pointer_is_named_with_the_remedy(module_daemon, package, file):
    (package / file).write_text(LFS_POINTER)
    detail = module_daemon.post_job(package).problem(422, "incomplete_model")
    assert file.rpartition("/")[2] in detail
    assert "git lfs pull" in detail


@pytest.mark.parametrize("name", ["a.mlmodel", "a.onnx", "a.mil", "a.zip"])
def test_a_single_file_that_is_a_git_lfs_pointer_gets_the_remedy(module_daemon, tmp_path, name):
    (tmp_path / name).write_text(LFS_POINTER)
    assert "git lfs pull" in module_daemon.post_job(tmp_path / name).problem(422, "incomplete_model")


@pytest.mark.parametrize("file", ["Manifest.json", SPECIFICATION, WEIGHTS])
def test_a_file_that_a_package_lacks_is_named(module_daemon, package, file):
    (package / file).unlink()
    detail = module_daemon.post_job(package).problem(422, "incomplete_model")
    assert f"{file.rpartition('/')[2]} is missing" in detail.replace('"', "")


def test_a_link_to_nothing_is_a_missing_file(module_daemon, package):
    (package / WEIGHTS).unlink()
    (package / WEIGHTS).symlink_to("not downloaded")
    assert "weight.bin is missing" in module_daemon.add_model(package)["problems"][0]["detail"]


@pytest.mark.parametrize("file", ["model.mil", "weights/weight.bin"])
def test_a_file_that_a_compiled_model_lacks_is_named(module_daemon, compiled, file):
    (compiled / file).unlink()
    assert f"{file} is missing" in module_daemon.post_job(compiled).problem(422, "incomplete_model")


def test_a_compiled_model_without_the_file_that_only_core_ml_reads_runs_with_a_warning(
    module_daemon, compiled
):
    (compiled / "coremldata.bin").unlink()
    job = module_daemon.profile(compiled)
    assert job["state"] == "succeeded"
    assert "coremldata.bin is missing" in job["result"]["model"]["warnings"][0]["message"]


@pytest.mark.parametrize("kept_bytes", [0, 70, 5000, -1])
def test_a_graph_whose_weights_are_cut_short_is_described_but_not_run(module_daemon, package, kept_bytes):
    (package / WEIGHTS).write_bytes((package / WEIGHTS).read_bytes()[:kept_bytes])
    model = module_daemon.add_model(package)
    assert (model["runnable"], model["op_counts"]["conv"]) == (False, 3)
    assert "weight.bin is cut short" in module_daemon.post_job(package).problem(422, "incomplete_model")


@pytest.mark.parametrize(
    ("offset", "code", "cause"),
    [(2**62, "incomplete_model", f"from offset {2**62}"), (0, "invalid_model", "at offset 0")],
)
def test_a_wrong_blob_offset_is_given(module_daemon, tmp_path, offset, code, cause):
    assert cause in module_daemon.post_job(mil_text.scaling(tmp_path, offset)).problem(422, code)


@pytest.mark.parametrize(
    ("statement", "place"),
    [
        ("tensor<fp32, [1, 4]> y = relu(x = x", "line 4, column 44"),
        ("tensor<fp32, [1, 4]> y relu(x = x)", "line 4, column 32"),
        ("tensor<fp32, [1; 4]> y = relu(x = x)", "line 4, column 24"),
        ('tensor<fp32, [1, 4]> y = relu(x = x)[name = string("y)]', "line 4"),
        ("tensor<fp32, [1, 4]> y = add(x = x, y = tensor<fp32, [2]>([1, 2, 3]))", "line 4"),
    ],
)
def test_a_syntax_error_has_its_line_and_column(module_daemon, tmp_path, statement, place):
    assert place in module_daemon.post_job(mil_text.write(tmp_path / "a.mil", X, [statement])).problem(
        422, "invalid_model"
    )


def test_text_as_editors_save_it_gives_the_same_graph(module_daemon, tmp_path):
    path = mil_text.scaling(tmp_path)
    clean = module_daemon.add_model(path)
    path.write_bytes(
        b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").replace(b"    ", b"\t").strip()
    )
    saved = module_daemon.add_model(path)
    assert all(saved[key] == clean[key] for key in ("inputs", "outputs", "op_counts", "runnable"))


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("list<" * 100_000 + "fp32 x", "nested"),
        ("tensor<fp32, [99999999999, 99999999999, 99999999999]> x", "limit"),
    ],
    ids=["depth", "size"],
)
def test_nesting_or_size_past_a_limit_is_refused(module_daemon, tmp_path, argument, cause):
    path = mil_text.write(tmp_path / "a.mil", argument, ["tensor<fp32, [1]> y = relu(x = x)"])
    assert cause in failure_of(module_daemon, path)["detail"]


def test_every_op_that_cannot_be_lowered_is_listed_at_once(module_daemon, tmp_path):
    statements = [
        "tensor<fp32, [1, 4]> first = shimmer(x = x)",
        "tensor<fp32, [1, 4]> second = shimmer(x = first)",
        'tensor<fp32, [1, 4]> y = gelu(x = second, mode = string("CUBIC"))',
    ]
    job = module_daemon.profile(mil_text.write(tmp_path / "odd.mil", X, statements))
    assert (job["state"], job["error"]["code"]) == ("failed", "unsupported_ops")
    assert 'gelu with mode "CUBIC" ("y"); shimmer (2 ops, first "first")' in job["error"]["detail"]


def damaged(content, chance):
    place = chance.randrange(len(content))
    return chance.choice(
        [
            content[:place],
            content[:place] + bytes([content[place] ^ 1 << chance.randrange(8)]) + content[place + 1 :],
            content[:place] + chance.randbytes(4) + content[place + 4 :],
            content[:place] + content[place + chance.randrange(1, 30) :],
        ]
    )


def assert_damage_is_survived(daemon, root, model, rounds):
    chance, originals, codes = random.Random(0), files_of(root), set()
    for _ in range(rounds):
        # Damage to a weight's numbers changes nothing but the answer.
        (name,) = chance.choices(
            sorted(originals), [1 if "weight" in name or "json" in name else 5 for name in sorted(originals)]
        )
        (root / name).write_bytes(damaged(originals[name], chance))
        failure = failure_of(daemon, model)
        assert failure.get("code") not in ("worker_crashed", "worker_garbled", "internal", "timeout"), (
            name,
            failure,
        )
        codes.add(failure.get("code"))
        (root / name).write_bytes(originals[name])
    assert codes - {None}


def test_damage_to_a_package_gives_an_error_or_a_result(daemon, package):
    assert_damage_is_survived(daemon, package, package, 60)


def test_damage_to_a_pipeline_gives_an_error_or_a_result(daemon, tmp_path):
    package = coreml_models.detector(tmp_path)
    assert_damage_is_survived(daemon, package, package, 40)


@pytest.mark.parametrize(
    "folder",
    ["silero-int8/unified_int8.mlmodelc", "tree-names", "espresso-uxmodel", "nn-gesture", "basic-pitch-onnx"],
)
def test_damage_to_a_public_model_gives_an_error_or_a_result(daemon, shared, tmp_path, folder):
    copy = shutil.copytree(shared / "models" / folder, tmp_path / folder, copy_function=shutil.copyfile)
    assert_damage_is_survived(daemon, copy, copy, 30)


def test_a_tensor_that_no_machine_can_hold_is_not_supported(daemon, tmp_path):
    tensor = "tensor<fp16, [65536, 65536, 65536, 65536]>"
    model = mil_text.write(tmp_path / "vast.mil", f"{tensor} x", [f"{tensor} y = relu(x = x)"])
    assert "1.8e+19 elements" in daemon.add_model(model)["problems"][0]["detail"]
    assert "no machine can hold" in daemon.cli("fallback", model, status=2).stderr
