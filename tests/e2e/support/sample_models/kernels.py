"""Small MIL programs in float16, of the ops that the double works out."""

import io
import struct

import numpy as np

from sample_models.mil_text import write

SHAPE = (1, 8, 1, 32)


def half(name, shape=SHAPE):
    return f"tensor<fp16, {list(shape)}> {name}"


def values(seed, shape=SHAPE):
    """Whole numbers, which stay exact."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(np.float16)


def baked(name, file, shape=SHAPE, offset=64):
    location = f'BLOBFILE(path = string("@model_path/{file}"), offset = uint64({offset}))'
    return f"{half(name, shape)} = const()[val = {half('', shape).strip()}({location})]"


def write_blobs(path, *arrays):
    """Returns each one's offset."""
    content, offsets = struct.pack("<II56x", len(arrays), 2), []
    for array in arrays:
        offsets.append(len(content))
        content += struct.pack("<IIQQ40x", 0xDEADBEEF, 1, array.nbytes, len(content) + 64) + array.tobytes()
        content += bytes(-len(content) % 64)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return offsets


def doubling(path, name="y"):
    return write(path, half("x"), [f"{half(name)} = add(x = x, y = x)"], outputs=name)


def scaling(path, weights, file="weights/weight.bin", shape=SHAPE):
    """y = x * weights"""
    if file.endswith(".npy"):
        (path.parent / file).parent.mkdir(parents=True, exist_ok=True)
        np.save(path.parent / file, weights)
    else:
        write_blobs(path.parent / file, weights)
    return write(path, half("x", shape), [baked("w", file, shape), f"{half('y', shape)} = mul(x = x, y = w)"])


def given(daemon, **arrays):
    """The options of a job with these inputs, whose outputs are saved."""

    def stored(array):
        file = io.BytesIO()
        np.save(file, array)
        return {"blob": daemon.put_blob(file.getvalue())}

    return {"inputs": {name: stored(array) for name, array in arrays.items()}, "save_outputs": True}


def outputs_of(daemon, job):
    assert job["state"] == "succeeded", job["error"]
    outputs = job["result"]["measurements"][0]["outputs"]
    return {one["name"]: np.load(io.BytesIO(daemon.get(f"/v1/blobs/{one['blob']}").body)) for one in outputs}
