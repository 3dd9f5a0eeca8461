"""A team that guards its merges with `aneprof suite`, and a model that a branch makes five times as slow."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from project import QUICK_DEFAULTS, Project
from sample_models.model_builders import padded_onnx, save_onnx_text


def save_with_wasted_work(path, count):
    """Its time grows with the count, and its interface and outputs stay the same."""
    steps = "\n".join(f"x{step + 1} = MatMul(x{step}, x0)" for step in range(count))
    waste = f"zero = Constant<value_float = 0.0>()\nnothing = Mul(x{count}, zero)\ny = Add(x1, nothing)"
    return save_onnx_text(path, f"g (float[128, 128] x0) => (float[128, 128] y) {{ {steps}\n{waste} }}")


@dataclass
class Versions:
    good: Path
    reconverted: Path
    slow: Path

    @classmethod
    def found_or_made(cls, shared, folder):
        """The public Core ML packages where they are present, so that no test of the gate is ever skipped."""
        if (shared / "cases/gates").is_dir():
            return cls(
                *(shared / f"cases/gates/{name}.mlpackage" for name in ("good", "reconverted", "slow"))
            )
        good = save_with_wasted_work(folder / "good.onnx", 2)
        (folder / "reconverted.onnx").write_bytes(padded_onnx(good, "Converted again"))
        return cls(good, folder / "reconverted.onnx", save_with_wasted_work(folder / "slow.onnx", 10))


class Team(Project):
    """Its models are in models/, which Git tracks, or in build/, which Git ignores."""

    def __init__(self, folder, daemon, versions):
        super().__init__(folder, daemon)
        self.versions = versions
        self.extension = versions.good.suffix
        (folder / ".gitignore").write_text("build/\n")

    def path(self, name):
        return self.folder / (name + self.extension)

    def remove(self, name):
        if self.path(name).is_dir():
            shutil.rmtree(self.path(name))
        self.path(name).unlink(missing_ok=True)

    def put(self, name, version):
        self.remove(name)
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        copy_model(getattr(self.versions, version), self.path(name))

    def list(self, *tables, top='project = "asr"\n', file="aneprof.toml"):
        """Each table is a model's path without its extension, and perhaps further lines."""
        text = top
        for table in tables:
            path, _, rest = table.partition("\n")
            text += f'[[benchmark]]\npath = "{path}{self.extension}"\n{rest}\n'
        (self.folder / file).parent.mkdir(exist_ok=True)
        (self.folder / file).write_text(text + QUICK_DEFAULTS)

    def start(self, *tables, models=None, **options):
        """Records good models on main, and returns that commit."""
        self.list(*tables, **options)
        for name in models or [table.partition("\n")[0] for table in tables]:
            self.put(name, "good")
        commit = self.commit()
        self.suite()
        return commit

    def branch(self, name="topic", *start):
        self.git("checkout", "-b", name, *start)

    def edit(self, file="convert.py", message="A change"):
        with (self.folder / file).open("a") as text:
            text.write("# More.\n")
        return self.commit(message)


def copy_model(source, target):
    """Without the modes, since the public data is read-only."""
    for file in source.rglob("*") if source.is_dir() else [source]:
        if file.is_file():
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    return target


def every_gate_of(document):
    return {gate["name"]: gate["status"] for gate in document["gates"]}


def gates_of(document):
    """Leaves out the gates on the model as a whole that passed, for the tests of times and of bases."""
    return {
        name: status
        for name, status in every_gate_of(document).items()
        if status != "passed" or name not in ("outputs", "placement", "interface", "check")
    }


def why(document, name):
    return next(gate["detail"] for gate in document["gates"] if gate["name"] == name)
