"""Faults of the inputs, outputs and states that a model describes, and of a pipeline's stages."""

from programs import Program, Range, ones, pipeline, suppression

from .case import case


def rectifier(*shape, ios=18, **options):
    p = Program(ios)
    return p.giving(p.relu(x=p.input(*shape, **options), name="y"))


def detector(classes, dtype):
    p = Program()
    x = p.input(6, 8)
    scores = p.cast(p.linear((6, classes), x=x, weight=ones(classes, 8)), dtype, "scores")
    boxes = p.cast(p.linear((6, 4), x=x, weight=ones(4, 8)), dtype, "boxes")
    return pipeline(p.giving(scores, boxes), suppression(6, classes, dtype))


@case
def no_inputs_before_ios18(bad):
    p = Program(ios=17 if bad else 18)
    return p.giving(p.relu(x=ones(1, 8)))


@case
def no_outputs(bad):
    p = Program()
    y = p.relu(x=p.input(1, 8))
    return p.giving() if bad else p.giving(y)


@case
def feature_type_unsupported(bad):
    return rectifier(1, 8, ios=15 if bad else 16)


@case
def input_without_shape(bad):
    return rectifier(1, None if bad else 8)


@case
def default_shape_not_allowed(bad):
    return rectifier(1, Range(4, 16, 2 if bad else 8))


@case
def state_description_invalid(bad):
    p = Program()
    dtype = "float32" if bad else "float16"
    return p.giving(p.add(x=p.input(1, 32, dtype=dtype), y=p.read_state(input=p.state(1, 32, dtype=dtype))))


@case
def optional_feature_misused(bad):
    model = rectifier(1, 8)
    model.description.output[0].type.isOptional = bad
    return model


@case
def description_disagrees_with_program(bad):
    model = rectifier(1, 8)
    model.description.output[0].type.multiArrayType.shape[1] = 4 if bad else 8
    return model


@case
def name_not_identifier(bad):
    return rectifier(1, 8, name="input.1" if bad else "input_1")


@case
def enumerated_and_range_inputs(bad):
    p = Program()
    x = p.enumerated_input((1, 8), (1, 16))
    other = p.input(1, Range(1, 16, 8) if bad else 8, name="other")
    return p.giving(p.relu(x=x), p.relu(x=other))


@case
def enumerated_inputs_disagree(bad):
    p = Program(ios=17 if bad else 18)
    x, other = (p.enumerated_input((1, 8), (1, 16), name=name) for name in ("x", "other"))
    return p.giving(p.add(x=x, y=other))


@case
def state_with_fixed_and_range_inputs(bad):
    p = Program()
    x = p.input(Range(1, 4, 1), 32)
    gain = p.input(1 if bad else Range(1, 4, 1), 1, name="gain")
    return p.giving(p.add(x=p.mul(x=x, y=gain), y=p.read_state(input=p.state(1, 32))))


@case
def unbounded_input(bad):
    return rectifier(1, Range(1, -1 if bad else 16, 8))


@case
def pipeline_stage_mismatch(bad):
    p = Program()
    second = p.giving(p.tanh(x=p.input(1, 4 if bad else 8, name="y")))
    return pipeline(rectifier(1, 8), second)


@case
def suppression_stage_type(bad):
    return detector(80, "float16" if bad else "float32")


@case
def suppression_class_count(bad):
    return detector(3 if bad else 80, "float32")
