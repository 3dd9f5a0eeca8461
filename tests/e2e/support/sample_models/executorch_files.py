"""Writes ExecuTorch programs, as its program.fbs and its Core ML backend lay them out."""

import json
import struct

import flatbuffers

CORE_ML = "CoreMLBackend"


def payload_of(files, change_nodes=lambda nodes: None):
    """The files' bytes one after another, and then their index, backwards."""
    nodes, data = [{"name": "root", "kind": 1, "children": {}}], b""
    for path, contents in files.items():
        node = nodes[0]
        for name in f"lowered_module/model.mlpackage/{path}".split("/"):
            if name not in node["children"]:
                node["children"][name] = len(nodes)
                nodes.append({"name": name, "kind": 1, "children": {}})
            node = nodes[node["children"][name]]
        node |= {"kind": 0, "dataRegion": {"offset": len(data), "size": len(contents)}}
        data += contents
    change_nodes(nodes)
    # A folder is listed after its children.
    for node in nodes:
        node["children"] = {name: len(nodes) - 1 - place for name, place in node["children"].items()}
    return data + json.dumps({"nodes": nodes[::-1]}).encode()[::-1]


def program_of(methods, kernels=(), shared=None):
    """Each method has a list of a backend and its payload. `shared` has the payloads that go by a key."""
    builder, segments = flatbuffers.Builder(), []

    def table(**fields):
        """A field is named for its place, and holds an offset or else a kind of number with its value."""
        builder.StartObject(8)
        for name, value in fields.items():
            kind, number = value if isinstance(value, tuple) else ("UOffsetTRelative", value)
            getattr(builder, f"Prepend{kind}Slot")(int(name[1]), number, 0)
        return builder.EndObject()

    def vector(offsets):
        builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    def segment(payload):
        segments.append(payload)
        return "Uint32", len(segments) - 1

    def plan(name, delegates):
        calls = [table(f0=("Uint8", 1), f1=table(f0=("Int32", index))) for index in range(len(kernels))]
        return table(
            f0=builder.CreateString(name),
            f5=vector([table(f2=vector(calls))]),
            f6=vector([table(f0=builder.CreateString(kernel)) for kernel in kernels]),
            f7=vector(
                [
                    table(f0=builder.CreateString(backend), f1=table(f0=("Uint8", 1), f1=segment(payload)))
                    for backend, payload in delegates
                ]
            ),
        )

    plans = vector([plan(*method) for method in methods.items()])
    named = vector(
        [table(f0=builder.CreateString(key), f1=segment(data)) for key, data in (shared or {}).items()]
    )
    starts = [sum(map(len, segments[:index])) for index in range(len(segments))]
    places = [
        table(f0=("Uint64", start), f1=("Uint64", len(data)))
        for start, data in zip(starts, segments, strict=True)
    ]
    builder.Finish(table(f1=plans, f4=vector(places), f7=named), b"ET12")
    program = bytes(builder.Output())
    size, (root,) = len(program) + 32, struct.unpack_from("<I", program)
    header = struct.pack("<I4s4sIQQ8x", root + 32, b"ET12", b"eh00", 24, size, size)
    return header + program[8:] + b"".join(segments)
