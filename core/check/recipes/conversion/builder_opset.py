import coremltools as ct


def convert_mil(function: object, specs: list, target: ct.target) -> ct.models.MLModel:
    # The function calls the MIL Builder, and specs has a TensorSpec for each input.
    # The builder fills in the optional arguments of the opset that it is given.
    builder = ct.converters.mil.Builder
    program = builder.program(input_specs=specs, opset_version=target)(function)
    return ct.convert(program, minimum_deployment_target=target)
