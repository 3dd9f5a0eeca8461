import coremltools as ct


def quantize(model: ct.models.MLModel) -> ct.models.MLModel:
    # Start from the float16 model, before any compression.
    optimize = ct.optimize.coreml
    config = optimize.OpLinearQuantizerConfig(dtype="int8", granularity="per_channel")
    return optimize.linear_quantize_weights(model, optimize.OptimizationConfig(config))
