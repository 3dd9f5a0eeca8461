"""Arguments that Core ML refuses for one kind of op."""

from programs import SUSPECT, Program, Range, ones

from .case import case


@case
def default_left_out(bad):
    p = Program()
    return p.giving(p.convolve(p.input(1, 2, 8), ones(2, 2, 1), (1, 2, 8), groups=None if bad else 1))


@case
def pad_outside_last_two_axes(bad):
    p = Program()
    x = p.input(1, 4, 4, 4)
    mode = "reflect" if bad else "constant"
    return p.giving(p.suspect("pad", (1, 6, 4, 4), x=x, pad=[1, 1, 0, 0, 0, 0], mode=mode, constant_val=0.0))


@case
def pad_wider_than_input(bad):
    p = Program()
    amount = 4 if bad else 3
    return p.giving(p.suspect("pad", (1, 4 + amount), x=p.input(1, 4), pad=[amount, 0], mode="reflect"))


@case
def pool_ceil_mode(bad):
    p = Program()
    return p.giving(p.pool("max_pool", p.input(1, 2, 8), (1, 2, 4), pad_type="same", ceil_mode=bad))


def classifier(classes, labels):
    p = Program()
    scores = p.input(1, classes, dtype="float32")
    p.suspect("classify", (), "string", probabilities=scores, classes=labels)
    return p.giving(p.identity(x=scores))


@case
def classifier_scores_not_static(bad):
    return classifier(Range(1, 4, 2) if bad else 2, ["cat", "dog"])


@case
def classifier_label_count(bad):
    return classifier(3 if bad else 2, ["cat", "dog"])


@case
def norm_parameter_length(bad):
    p = Program()
    return p.giving(p.suspect("layer_norm", x=p.input(1, 4, 8), axes=[-1], gamma=ones(4 if bad else 8)))


@case
def prelu_alpha_length(bad):
    p = Program()
    return p.giving(p.suspect("prelu", x=p.input(1, 3, 4, 4), alpha=ones(1 if bad else 3)))


@case
def clip_bounds_not_ordered(bad):
    p = Program()
    return p.giving(p.suspect("clip", x=p.input(1, 8), alpha=0.0, beta=0.0 if bad else 1.0))


@case
def state_write_type(bad):
    p = Program()
    cache = p.state(1, 32)
    p.write_state(
        input=cache, data=p.input(1, 32, dtype="float32" if bad else "float16"), name=SUSPECT, results=[]
    )
    return p.giving(p.read_state(input=cache))


@case
def slice_update_shape(bad):
    p = Program()
    x = p.input(4, 8)
    update = p.input(1 if bad else 2, 8, name="update")
    return p.giving(p.suspect("slice_update", x=x, update=update, begin=[0, 0], end=[2, 8]))


@case
def quantize_scale_shape(bad):
    p = Program()
    scale = ones(4 if bad else 8)
    steps = p.suspect(
        "quantize", (4, 8), "int8", input=p.input(4, 8), scale=scale, axis=1, output_dtype="int8"
    )
    return p.giving(p.dequantize((4, 8), "float16", input=steps, scale=1.0))


@case
def block_size_does_not_divide(bad):
    p = Program()
    scale = ones(8, 3 if bad else 2)
    weight = p.suspect(
        "constexpr_blockwise_shift_scale", (8, 8), "float16", data=ones(8, 8, dtype="int8"), scale=scale
    )
    return p.giving(p.linear(x=p.input(1, 8), weight=weight))


@case
def constant_index_out_of_range(bad):
    p = Program()
    indices = [0, 4 if bad else 3]
    return p.giving(
        p.suspect("gather", (2, 8), x=p.input(4, 8), indices=indices, axis=0, validate_indices=False)
    )


@case
def op_rank_limit(bad):
    p = Program()
    return p.giving(p.suspect("l2_norm", x=p.input(1, 8) if bad else p.input(1, 1, 8)))


@case
def mode_unknown(bad):
    p = Program()
    mode = "circular" if bad else "reflect"
    return p.giving(p.suspect("pad", (1, 10), x=p.input(1, 8), pad=[1, 1], mode=mode))


@case
def attention_batch_differs(bad):
    p = Program()
    query = p.input(1, 4, 2, 8)
    key = p.input(1, 2 if bad else 4, 2, 8, name="key")
    return p.giving(p.suspect("scaled_dot_product_attention", query=query, key=key, value=key))
