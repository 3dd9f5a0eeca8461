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


def save_package(path, build, **input_shapes):
    """`build` takes MIL's builder and the inputs. No pass runs, so each op is saved as it was written."""
    import coremltools as ct
    from coremltools.converters.mil import Builder
    from coremltools.converters.mil.mil import Function, Program

    inputs = {name: Builder.placeholder(shape=shape) for name, shape in input_shapes.items()}
    with Function(inputs, opset_version=ct.target.iOS17) as function:
        function.set_outputs(list(build(Builder, **function.inputs)))
    program = Program()
    program.add_function("main", function)
    ct.convert(
        program,
        minimum_deployment_target=ct.target.iOS17,
        compute_precision=ct.precision.FLOAT32,
        pass_pipeline=ct.PassPipeline.EMPTY,
        skip_model_load=True,
    ).save(str(path))
    return path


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
