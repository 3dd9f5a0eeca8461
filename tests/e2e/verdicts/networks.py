"""Small networks that differ in one chosen way, and a quick comparison of two."""

import coremltools as ct
import numpy as np
import onnx
from coremltools.converters.mil import Builder
from coremltools.converters.mil.mil import get_new_symbol, types
from onnx import helper, numpy_helper
from sample_models.coreml_models import convert, save

# These gate no time, so that two pairs of two predictions are enough.
BRIEFLY = ["--engine=onnxruntime", "--threads=1", "--pairs=2", "--iterations=2", "--no-interleave"]
BRIEFLY += ["--warmup-s=0", "--warmup-iterations=0"]
WIDTH = 16


def weights(seed, count=3):
    return [
        one.astype(np.float32) for one in np.random.default_rng(seed).normal(0, 0.3, (count, WIDTH, WIDTH))
    ]


def save_layers(path, matrices, activations=None, names=("x", "y"), prefix="v"):
    """An ONNX model with a product and an activation for each matrix."""
    nodes, value = [], names[0]
    for place, activation in enumerate(activations or ["Tanh"] * len(matrices)):
        result = names[1] if place == len(matrices) - 1 else f"{prefix}{place}"
        nodes.append(helper.make_node("MatMul", [value, f"w{place}"], [f"{prefix}{place}_product"]))
        nodes.append(helper.make_node(activation, [f"{prefix}{place}_product"], [result]))
        value = result
    ends = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, (1, WIDTH))] for name in names)
    initializers = [numpy_helper.from_array(matrix, f"w{place}") for place, matrix in enumerate(matrices)]
    graph = helper.make_graph(nodes, "layers", *ends, initializers)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


def run_layers(matrices, x):
    for matrix in matrices:
        x = np.tanh(x @ matrix)
    return x


def save_attention(path, penalty, tokens=8):
    """It weighs its tokens by a softmax, and adds `penalty` to the scores of those that are masked."""

    def body(x, mask):
        hidden = Builder.mul(x=Builder.sub(x=1.0, y=Builder.cast(x=mask, dtype="fp32")), y=penalty)
        return Builder.softmax(x=Builder.add(x=Builder.relu(x=x), y=hidden), name="y")

    is_ranged = isinstance(tokens, ct.RangeDim)
    shape = (1, get_new_symbol() if is_ranged else tokens)
    inputs = [ct.TensorType("x", (1, tokens)), ct.TensorType("mask", (1, tokens), np.int32)]
    specs = Builder.TensorSpec(shape), Builder.TensorSpec(shape, types.int32)
    return save(convert(body, *specs, **({"inputs": inputs} if is_ranged else {})), path)


def save_accumulator(path, kept):
    """Its state starts at zero, so how much of it is `kept` shows only from the second step."""

    def body(x, total):
        updated = Builder.add(x=Builder.mul(x=Builder.read_state(input=total), y=np.float16(kept)), y=x)
        return Builder.relu(x=Builder.coreml_update_state(state=total, value=updated), name="y")

    return save(
        convert(body, Builder.TensorSpec((1, 4), types.fp16), Builder.StateTensorSpec((1, 4), types.fp16)),
        path,
    )


def compare(daemon, base, candidate, *flags, status=0, gates="outputs"):
    """Returns the result."""
    jobs = daemon.cli_json(
        "job-list", "compare", base, candidate, *BRIEFLY, f"--gate={gates}", *flags, status=status
    )
    return jobs["jobs"][0]["result"]


def gate_of(result, name="outputs"):
    gates = result["comparison"]["gates"] if "comparison" in result else result["gates"]
    return next((gate["status"], gate["detail"]) for gate in gates if gate["name"] == name)


def only_output(result):
    (output,) = result["comparison"]["agreement"][0]["outputs"]
    return output
