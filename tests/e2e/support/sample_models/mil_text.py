"""ML Programs in the text form that Core ML's compiler writes."""

import struct

import numpy as np


def program(arguments, statements, outputs="y", attributes=""):
    lines = "".join(f"        {statement};\n" for statement in statements)
    function = f"func main<ios18>({arguments}) {attributes}{{\n{lines}    }} -> ({outputs});"
    return f"program(1.3)\n{{\n    {function}\n}}\n"


def write(path, *parts, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(program(*parts, **options))
    return path


def weight(dtype, shape, offset=64):
    location = f'path = string("@model_path/weights/weight.bin"), offset = uint64({offset})'
    return f"tensor<{dtype}, {list(shape)}>(BLOBFILE({location}))"


def blob_file(values):
    """A weight file with one float32 blob, whose record is at offset 64."""
    data = np.float32(values).tobytes()
    return struct.pack("<II56x", 1, 2) + struct.pack("<IIQQ40x", 0xDEADBEEF, 2, len(data), 128) + data


def scaling(folder, offset=64):
    """Multiplies x by the weights 1, 2, 3 and 4."""
    (folder / "weights").mkdir(parents=True)
    (folder / "weights/weight.bin").write_bytes(blob_file([1, 2, 3, 4]))
    statements = [
        f"tensor<fp32, [4]> w = const()[val = {weight('fp32', [4], offset)}]",
        'tensor<fp32, [1, 4]> y = mul(x = x, y = w)[name = string("y")]',
    ]
    return write(folder / "model.mil", "tensor<fp32, [1, 4]> x", statements)
