"""Small models, written by the formats' own tools."""

import io

import numpy as np
import onnx
from onnx import helper


def save_onnx(path, op="Relu", shape=(1, 4), output="y", dtype=onnx.TensorProto.FLOAT):
    graph = helper.make_graph(
        [helper.make_node(op, ["x"], [output])],
        "test",
        [helper.make_tensor_value_info("x", dtype, shape)],
        [helper.make_tensor_value_info(output, dtype, shape)],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), path)
    return path


def save_onnx_text(path, graph, ir_version=8):
    onnx.save(onnx.parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["" : 17]>\n{graph}'), path)
    return path


def padded_onnx(path, label, padding=0):
    """The bytes of the model at `path`, made unlike any other's, and that much longer."""
    model = onnx.load(path)
    model.doc_string = f"{label}{' ' * padding}"
    return model.SerializeToString()


def save_products(path, count):
    """Its time grows with the count."""
    steps = "\n".join(f"x{step + 1} = MatMul(x{step}, w)" for step in range(count))
    return save_onnx_text(
        path, f"g (float[128, 128] x0, float[128, 128] w) => (float[128, 128] x{count}) {{ {steps} }}"
    )


def files_of(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def npy_bytes(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def saved_outputs(daemon, job):
    assert job["state"] == "succeeded", job["error"]
    return {
        output["name"]: np.load(io.BytesIO(daemon.get(f"/v1/blobs/{output['blob']}").body))
        for output in job["result"]["measurements"][0]["outputs"]
    }


def run_on(daemon, path, inputs, **options):
    """The model's outputs, for these arrays."""
    blobs = {name: {"blob": daemon.put_blob(npy_bytes(values))} for name, values in inputs.items()}
    return saved_outputs(daemon, daemon.profile(path, inputs=blobs, save_outputs=True, cold=False, **options))


def snr_db(actual, expected):
    assert actual.shape == expected.shape
    expected = expected.astype(np.float64)
    with np.errstate(divide="ignore"):
        return 10 * np.log10(np.sum(expected**2) / np.sum((actual - expected) ** 2))
