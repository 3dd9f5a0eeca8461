"""Faults of the weight file, the opset, the names and the shapes."""

import struct

import numpy as np
from programs import SUSPECT, Blob, Program, Range, Value, ones

from .case import case


@case
def weights_unreadable(bad):
    p = Program()
    model = p.giving(p.add(x=p.input(1, 8), y=Blob((1, 8))))
    header = struct.pack("<II", 1, 2).ljust(64, b"\0")
    record = struct.pack("<IIQQ", 0 if bad else 0xDEADBEEF, 1, 16, 128).ljust(64, b"\0")
    model.weights = header + record + ones(8).tobytes()
    return model


@case(os="ios17")
def opset_newer_than_system(bad):
    p = Program(ios=18 if bad else 17)
    return p.giving(p.relu(x=p.input(1, 8)))


@case
def op_not_in_opset(bad):
    p = Program(ios=17 if bad else 18)
    x = p.input(1, 4, 8)
    return p.giving(p.suspect("scaled_dot_product_attention", query=x, key=x, value=x))


@case
def argument_missing(bad):
    p = Program()
    return p.giving(p.suspect("add", x=p.input(1, 8), y=None if bad else 1.0))


@case
def argument_type(bad):
    p = Program()
    return p.giving(p.suspect("add", x=p.input(1, 8), y=np.float32(1) if bad else 1.0))


@case
def argument_not_constant(bad):
    p = Program()
    weight = p.input(8, 8, name="weight") if bad else ones(8, 8)
    return p.giving(p.suspect("linear", x=p.input(1, 8), weight=weight))


@case
def argument_unknown(bad):
    p = Program()
    return p.giving(p.suspect("relu", x=p.input(1, 8), alpha=0.1 if bad else None))


@case
def name_undefined(bad):
    p = Program()
    x = p.input(1, 8)
    return p.giving(p.suspect("add", x=x, y=Value("nowhere", x.shape, x.dtype) if bad else x))


@case
def name_defined_twice(bad):
    p = Program()
    first = p.relu(x=p.input(1, 8), name=SUSPECT if bad else None)
    return p.giving(p.suspect("tanh", x=first))


@case
def shapes_do_not_fit(bad):
    p = Program()
    return p.giving(p.suspect("add", x=p.input(1, 8), y=ones(1, 7 if bad else 8)))


@case(code="shapes_do_not_fit", shapes={"x": [1, 12]})
def shapes_do_not_fit_as_given(bad):
    p = Program()
    x = p.input(1, Range(8, 16, 8))
    return p.giving(p.suspect("reshape", (None, 8 if bad else 4), x=x, shape=[-1, 8 if bad else 4]))


@case
def declared_shape_wrong(bad):
    p = Program()
    return p.giving(p.suspect("transpose", (2, 8) if bad else (8, 2), x=p.input(2, 8), perm=[1, 0]))


@case
def declared_type_wrong(bad):
    p = Program()
    return p.giving(p.suspect("relu", (1, 8), "float32" if bad else "float16", x=p.input(1, 8)))


@case
def shape_fixed_under_flexible_input(bad):
    p = Program()
    x = p.enumerated_input((1, 8), (1, 16))
    return p.giving(p.suspect("reshape", (2, 4 if bad else None), x=x, shape=[2, 4 if bad else -1]))


@case
def rank_above_five(bad):
    p = Program()
    shape = [1, 2, 2, 2, 2, 2] if bad else [2, 2, 2, 2, 2]
    split = p.suspect("reshape", shape, x=p.input(1, 32), shape=shape)
    return p.giving(p.reshape((32,), x=split, shape=[32]))


@case
def branch_types_differ(bad):
    p = Program()
    x = p.input(1, 8)
    is_on = p.cast(p.reduce_max((), x=x), "bool")
    first = p.block(lambda: [p.relu(x=x)])
    second = p.block(lambda: [p.cast(x, "float32") if bad else p.tanh(x=x)])
    return p.giving(p.suspect("cond", x.shape, x.dtype, pred=is_on, blocks=[first, second]))


@case
def custom_layer(bad):
    p = Program()
    return p.giving(p.suspect("custom_layer" if bad else "relu", x=p.input(1, 8)))
