"""Makes one of the benchmark's models, with seeded random weights: make_models.py NAME FOLDER"""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import coremltools as ct
import numpy as np
import torch
import torchvision
import transformers
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import Var, types
from torch.nn import functional

TOKENS = 128
GRAPH_FILE = "model.mlpackage/Data/com.apple.CoreML/model.mlmodel"


def export(network: torch.nn.Module, example: torch.Tensor, folder: Path) -> None:
    torch.onnx.export(network.eval(), (example,), folder / "model.onnx", input_names=["x"], opset_version=17)


def convert(source: object, folder: Path, **options: Any) -> None:
    model = ct.convert(source, minimum_deployment_target=ct.target.macOS14, skip_model_load=True, **options)
    model.save(str(folder / "model.mlpackage"))


def save_twins(network: torch.nn.Module, example: torch.Tensor, folder: Path, **options: Any) -> None:
    export(network, example, folder)
    inputs = [ct.TensorType("x", example.shape, np.float32 if example.is_floating_point() else np.int32)]
    convert(torch.jit.trace(network.eval(), example), folder, inputs=inputs, **options)


def layers(count: int, width: int) -> torch.nn.Module:
    return torch.nn.Sequential(
        *(part for _ in range(count) for part in (torch.nn.Linear(width, width), torch.nn.ReLU()))
    )


class Encoder(torch.nn.Module):
    """The shape of all-MiniLM-L6-v2."""

    def __init__(self) -> None:
        super().__init__()
        sizes = {
            "hidden_size": 384,
            "num_hidden_layers": 6,
            "num_attention_heads": 12,
            "intermediate_size": 1536,
        }
        config = transformers.AutoConfig.for_model("bert", attn_implementation="eager", **sizes)
        self.bert = transformers.BertModel(config, add_pooling_layer=False)

    def forward(self, ids: torch.Tensor) -> Any:
        # coremltools cannot convert the arithmetic by which the model would find the positions itself.
        positions = torch.arange(TOKENS)[None]
        return self.bert(ids, (ids > 0).long(), torch.zeros_like(ids), positions).last_hidden_state


class FlexibleEncoder(Encoder):
    def forward(self, ids: torch.Tensor, *masks: torch.Tensor) -> Any:
        positions = torch.arange(ids.shape[1])[None]
        return self.bert(ids, *masks, torch.zeros_like(positions), positions).last_hidden_state


def save_flexible_encoder(folder: Path) -> None:
    examples = (torch.randint(1, 30000, (1, TOKENS)), torch.ones(1, TOKENS, dtype=torch.long))
    shape = (1, ct.RangeDim(1, 512))
    inputs = [ct.TensorType(name, shape, np.int32) for name in ("ids", "mask")]
    convert(torch.jit.trace(FlexibleEncoder().eval(), examples), folder, inputs=inputs)


class UNet(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stages = torch.nn.ModuleList(
            torch.nn.Sequential(torch.nn.Conv2d(before, after, 3, padding=1), torch.nn.LeakyReLU(0.1))
            for before, after in [(3, 16), (16, 32), (32, 32), (64, 16), (32, 16)]
        )

    def forward(self, image: torch.Tensor) -> Any:
        whole = self.stages[0](image)
        half = self.stages[1](functional.max_pool2d(whole, 2))
        quarter = self.stages[2](functional.avg_pool2d(half, 2))
        half = self.stages[3](torch.cat([half, functional.interpolate(quarter, scale_factor=2)], 1))
        enlarged = functional.interpolate(half, scale_factor=2, mode="bilinear")
        return self.stages[4](torch.cat([whole, enlarged], 1))


def save_image_twins(make: Callable[[], torch.nn.Module], folder: Path) -> None:
    save_twins(make(), torch.rand(1, 3, 224, 224), folder)


def save_program(body: Callable[[Var], Var], shape: tuple[int, ...], folder: Path) -> None:
    program = Builder.program([Builder.TensorSpec(shape, types.fp16)], opset_version=ct.target.macOS14)(body)
    convert(program, folder, pass_pipeline=ct.PassPipeline.EMPTY)


def random_weights(*shape: int) -> Any:
    return (torch.randn(shape) / 16).half().numpy()


def residual_block(x: Var) -> Var:
    """Ten ops, whose result has the shape of their input."""
    hidden = Builder.layer_norm(x=x, axes=[-1], epsilon=np.float16(1e-3))
    hidden = Builder.gelu(x=Builder.linear(x=hidden, weight=random_weights(64, 64)))
    hidden = Builder.reshape(x=Builder.transpose(x=hidden, perm=[0, 2, 1]), shape=[1, 64, 8, 8])
    hidden = Builder.conv(x=hidden, weight=random_weights(64, 64, 3, 3), pad_type="same")
    hidden = Builder.softmax(x=Builder.reshape(x=Builder.relu(x=hidden), shape=[1, 64, 64]))
    return Builder.add(x=x, y=hidden)


def save_repeated_blocks(count: int, folder: Path) -> None:
    """coremltools' builder would take hours over 30,000 ops, so one block is repeated in the protobuf."""
    save_program(residual_block, (1, 64, 64), folder)
    spec = ct.utils.load_spec(str(folder / GRAPH_FILE))
    (block,) = spec.mlProgram.functions["main"].block_specializations.values()
    original, (result,) = list(block.operations), block.outputs
    for number in range(1, count):
        renamed = {output.name: f"{output.name}_{number}" for op in original for output in op.outputs}
        renamed["x"] = block.outputs[0]
        for op in original:
            copy = block.operations.add()
            copy.CopyFrom(op)
            for value in [*copy.outputs, *(one for given in copy.inputs.values() for one in given.arguments)]:
                if value.name:
                    value.name = renamed[value.name]
            copy.attributes["name"].immediateValue.tensor.strings.values[:] = [copy.outputs[0].name]
        block.outputs[0] = renamed[result]
    spec.description.output[0].name = block.outputs[0]
    (folder / GRAPH_FILE).write_bytes(spec.SerializeToString())


def save_edited_blocks(count: int, folder: Path) -> None:
    """The repeated blocks and `edited`, in which every name has shifted and each hundredth ReLU is a tanh."""
    save_repeated_blocks(count, folder)
    shutil.copytree(folder / "model.mlpackage", folder / "edited/model.mlpackage")
    spec = ct.utils.load_spec(str(folder / GRAPH_FILE))
    (block,) = spec.mlProgram.functions["main"].block_specializations.values()
    renamed = {op.outputs[0].name: f"value_{place}" for place, op in enumerate(block.operations)}
    del renamed[block.outputs[0]]
    for op in block.operations:
        for value in [*op.outputs, *(one for given in op.inputs.values() for one in given.arguments)]:
            if value.name in renamed:
                value.name = renamed[value.name]
    for op in [op for op in block.operations if op.type == "relu"][::100]:
        op.type = "tanh"
    (folder / "edited" / GRAPH_FILE).write_bytes(spec.SerializeToString())


def products_of_32_mib(count: int, x: Var) -> Var:
    for _ in range(count):
        x = Builder.linear(x=x, weight=random_weights(4096, 4096))
    return x


def save_suite(folder: Path) -> None:
    """Twenty models of 8 MB with weights of their own, and a retrained one to take the place of the first."""

    def four_layers(x: Var) -> Var:
        for _ in range(4):
            x = Builder.tanh(x=Builder.linear(x=x, weight=random_weights(1024, 1024) / 2))
        return x

    for name in [*map(str, range(20)), "retrained"]:
        (folder / name).mkdir()
        save_program(lambda x: Builder.identity(x=four_layers(x), name="y"), (16, 1024), folder / name)


MAKERS: dict[str, Callable[[Path], None]] = {
    "short": lambda folder: export(layers(4, 128), torch.rand(128, 128), folder),
    "short-and-a-half": lambda folder: export(layers(6, 128), torch.rand(128, 128), folder),
    "long": lambda folder: export(layers(12, 512), torch.rand(256, 512), folder),
    "resnet": partial(save_image_twins, torchvision.models.resnet18),
    "mobilenet": partial(save_image_twins, torchvision.models.mobilenet_v3_small),
    "densenet": partial(save_image_twins, torchvision.models.densenet121),
    "unet": partial(save_image_twins, UNet),
    "minilm": lambda folder: save_twins(Encoder(), torch.randint(1, 30000, (1, TOKENS)), folder),
    "flexible-minilm": save_flexible_encoder,
    "suite": save_suite,
    "heavy": lambda folder: save_twins(
        layers(12, 2048), torch.rand(1, 2048), folder, compute_precision=ct.precision.FLOAT32
    ),
    "3000-ops": partial(save_edited_blocks, 300),
    "30000-ops": partial(save_edited_blocks, 3000),
    "gibibyte": partial(save_program, lambda x: products_of_32_mib(32, x), (1, 4096)),
    "two-gigabytes": partial(save_program, lambda x: products_of_32_mib(60, x), (1, 4096)),
}

if __name__ == "__main__":
    torch.manual_seed(0)
    with torch.no_grad():
        MAKERS[sys.argv[1]](Path(sys.argv[2]))
