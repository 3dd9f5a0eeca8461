import coremltools as ct


def inputs_with_defaults(name: str, shape: tuple, defaults: dict) -> list[ct.TensorType]:
    # The first input stays required. A default value, in NumPy, makes an input optional.
    inputs = [ct.TensorType(name, shape)]
    for other, value in defaults.items():
        inputs.append(ct.TensorType(other, value.shape, default_value=value))
    return inputs
