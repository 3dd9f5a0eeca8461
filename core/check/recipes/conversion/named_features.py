import coremltools as ct


def named_options(shapes: dict[str, tuple], outputs: list[str]) -> dict[str, list]:
    # Call ct.convert(traced, **named_options(...)), and rename nothing afterwards.
    names = [*shapes, *outputs]
    is_valid = all(name.isascii() and name.isidentifier() for name in names)
    if not is_valid or len(set(names)) < len(names):
        raise ValueError(f"The names must be identifiers, and all differ: {names}")
    return {
        "inputs": [ct.TensorType(name, shape) for name, shape in shapes.items()],
        "outputs": [ct.TensorType(name) for name in outputs],
    }
