"""Writes each fuzzer's first inputs under the folder that it is given."""

import json
import struct
import sys
from pathlib import Path

import coremltools as ct
import numpy as np
from harness import EXAMPLE, QUICK, digest_of
from sample_models.executorch_files import CORE_ML, payload_of, program_of
from sample_models.mil_text import program, weight
from sample_models.model_builders import npy_bytes


def with_weights(result, op, *, before_ios18=False, **parameters):
    """A parameter is a text, or a type, a shape and the bytes that go into the weight file."""
    file, arguments = struct.pack("<II56x", len(parameters), 2), []
    for name, value in parameters.items():
        if not isinstance(value, str):
            dtype, shape, data = value
            value = weight(dtype, shape, len(file))
            file += struct.pack("<IIQQ", 0xDEADBEEF, 2, len(data), len(file) + 24) + data
        arguments.append(f"{name} = {value}")
    call = ("{}()[{}]" if before_ios18 else "{}({})").format(op, ", ".join(arguments))
    return program("tensor<fp32, [1]> x", [f"{result} = {call}"]).encode() + b"\0" + file


def weight_seeds():
    y, halves, mask = "tensor<fp16, [2, 4]> y", np.float16([1, 2, 3, 4]).tobytes(), ("uint1", [2, 4], b"\x0f")
    shape, scale = "tensor<uint32, [2]>([2, 4])", ("fp16", [2, 2], halves)
    four, indices = ("fp16", [4], halves), ("uint2", [2, 4], b"\x1b\xe4")
    old = {"before_ios18": True}
    return [
        with_weights(y, "const", **old, val=("fp16", [2, 4], halves * 2)),
        with_weights(y, "constexpr_cast", **old, source_val=("fp16", [2, 4], halves * 2)),
        with_weights(
            y,
            "constexpr_affine_dequantize",
            **old,
            quantized_data=("int8", [2, 4], bytes(8)),
            scale=four,
            zero_point="int8(1)",
            axis="int32(1)",
        ),
        with_weights(
            y, "constexpr_lut_to_dense", **old, lut=four, indices=("uint8", [2], b"ab"), shape=shape
        ),
        with_weights(
            y,
            "constexpr_sparse_to_dense",
            **old,
            nonzero_data=four,
            mask=("uint8", [1], b"\x0f"),
            shape=shape,
        ),
        with_weights(y, "constexpr_blockwise_shift_scale", data=("int4", [2, 4], b"abcd"), scale=scale),
        with_weights(y, "constexpr_lut_to_dense", indices=indices, lut=("fp16", [1, 1, 4, 1], halves)),
        with_weights(
            "tensor<fp16, [2, 8]> y",
            "constexpr_lut_to_dense",
            indices=indices,
            lut=("fp16", [1, 1, 4, 2], halves * 2),
            vector_axis="int32(1)",
        ),
        with_weights(y, "constexpr_sparse_to_dense", nonzero_data=four, mask=mask),
        with_weights(
            "tensor<uint1, [2, 4]> m, tensor<fp16, [4]> y",
            "constexpr_lut_to_sparse",
            indices_mask=mask,
            indices_nonzero_data=("uint2", [4], b"\x1b"),
            lut=("fp16", [1, 1, 4, 1], halves),
        ),
        with_weights(
            "tensor<uint1, [2, 4]> m, tensor<fp16, [4]> y",
            "constexpr_sparse_blockwise_shift_scale",
            data_mask=mask,
            nonzero_data=("int8", [4], b"abcd"),
            scale=scale,
            offset=scale,
        ),
    ]


def mil_seeds():
    shapes = (
        "[FlexibleShapeInformation = tuple<tuple<string, dict<string, tensor<int32, [?]>>>, "
        'tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>((("DefaultShapes", {{"x", [1, 4]}}), '
        '("RangeDims", {{"x", [[1, 8], [4, 4]]}})))] '
    )
    statements = [
        f"tensor<fp32, [4]> w = const()[val = {weight('fp32', [4])}]",
        "tensor<fp16, [2, 1]> h = const()[val = tensor<fp16, [2, 1]>([[0x1.8p+1], [-inf]])]",
        'tensor<string, [2]> s = const()[val = tensor<string, [2]>(["a\\n", "b"])]',
        "tensor<fp16, [4]> r = read_state(input = k)",
        "tensor<fp32, [?, 4]> g = gather(x = w, indices = ids, validate_indices = bool(false))",
        'tensor<fp32, [?, 4]> y = concat(values = (x, g), axis = int32(0))[name = string("y")]',
    ]
    arguments = "tensor<fp32, [?, 4]> x, tensor<int32, [1]> ids, state<tensor<fp16, [4]>> k"
    nested = "tensor<fp32, []> y = cond(pred = x) { block0() { tensor<fp32, []> a = relu(x = x); } -> (a); }"
    texts = [program(arguments, statements, attributes=shapes), program("tensor<bool, []> x", [nested])]
    return [text.encode() for text in texts] + [seed.partition(b"\0")[0] for seed in weight_seeds()[2:4]]


def header_seeds():
    specification = ct.utils.load_spec(str(EXAMPLE))
    interface = specification.description
    interface.input.add(name="photo").type.imageType.imageSizeRange.widthRange.upperBound = 64
    interface.input.add(name="ids").type.multiArrayType.enumeratedShapes.shapes.add().shape.extend([1, 8])
    interface.output.add(name="labels").type.dictionaryType.stringKeyType.SetInParent()
    headers = [interface.SerializeToString()]
    interface.functions.add(name="decode", input=interface.input, output=interface.output)
    headers.append(interface.SerializeToString())
    specification.nonMaximumSuppression.iouThreshold = 0.5
    suppression = struct.pack("<i28x", 610) + specification.SerializeToString()
    return [struct.pack("<i24xQi28xQ", 502, 0, 8, len(one)) + one for one in headers] + [suppression]


def mlir_seeds():
    header = 'func.func @main(%x: tensor<?x4xf32> {ml_program.identifier = "x"}, %n: i32)'
    body = "{\n  %y = arith.addf %x, %x : tensor<?x4xf32> // twice\n  return %y : tensor<?x4xf32>\n}"
    texts = [f"module @m {{ {header} -> (tensor<?x4xf32>) attributes {{a = [1]}} {body} }}"]
    texts.append('func.func private @f(i8)\nfunc.func @"a b"(%v: !torch.vtensor<[1,?],si64> loc("v")) {}')
    return [text.encode() for text in texts]


def npy_seeds():
    values = np.arange(12).reshape(2, 3, 2)
    arrays = [values.astype(dtype) for dtype in ("<f2", ">f4", "<f8", "i1", ">i4", "<i8", "u1", "?")]
    return [npy_bytes(array) for array in [*arrays, values.T, np.float32(1), np.zeros((0, 2))]]


def request_seeds():
    context = {"project": "asr", "commit": "c1", "commit_time": "2026-03-01T09:30:00.5+01:00"}
    inputs = {"x": {"blob": digest_of(b"")}, "n": {"constant": 1.5}, "ids": {"range": [0, 9]}}
    job = QUICK | {
        "model": {"id": digest_of(b"")},
        "context": context,
        "inputs": inputs,
        "shapes": {"x": [1]},
    }
    job |= {"compute_units": ["all"], "priority": "low", "kind": "compare", "base": {"commit": "c0"}}
    result = {"context": context, "compute_units": "all", "launches": [{"predict_ms": [4.8, 4.9]}]}
    google = {"name": "a/1", "run_type": "iteration", "iterations": 9, "real_time": 1.5, "time_unit": "us"}
    coreml_cli = {"compute_units": "all", "latency": {"median_ms": 1, "compile_ms": 2, "iterations": 3}}
    requests = [
        ("job", "ops=true", "respond-async, wait=60", json.dumps(job)),
        ("batch", "", '"key"', json.dumps({"jobs": [job], "base_commits": ["c0"]})),
        ("import", "project=a%20b", "", json.dumps([result, {"predict": {"median_ms": 1}}])),
        ("import", "", "", json.dumps({"context": {"date": "2026-03-01T09:30:00Z"}, "benchmarks": [google]})),
        ("import", "", "", json.dumps({"models": [{"model_name": "m", "results": [coreml_cli]}]})),
        (
            "import",
            "",
            "",
            'benchmark,commit_time,predict_ms,ane_percent\r\n"a ""b""",2026-03-01,"1,5",50%\r\n',
        ),
        ("list", "state=queued&page_size=5&since=2026-03-01T00:00:00Z", "[::1]:80", "https://lab.example"),
        ("/v1/jobs/a%20b/report", "metric=size_bytes&max_points=3&until=2026-03-01", "", ""),
    ]
    return ["\n".join(request).encode() for request in requests]


def executorch_seeds():
    payload = payload_of({"Manifest.json": b"{}", "Data/model.mlmodel": b"model"})
    reference = b'CMJR{"key": "k"}'
    return [
        program_of({"forward": [(CORE_ML, payload), ("XnnpackBackend", b"x")]}, ["aten::add"]),
        program_of({"a": [(CORE_ML, reference)], "b": [(CORE_ML, reference)]}, shared={"k": payload}),
    ]


SEEDS = {
    "executorch": executorch_seeds,
    "compiled_header": header_seeds,
    "mil_text": mil_seeds,
    "mlir_outline": mlir_seeds,
    "npy": npy_seeds,
    "request": request_seeds,
    "weights": weight_seeds,
}

for target, make in SEEDS.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(make()):
        (folder / f"seed-{number}").write_bytes(seed)
