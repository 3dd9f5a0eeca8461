import coremltools as ct


def palettize(model: ct.models.MLModel, mode: str = "kmeans") -> ct.models.MLModel:
    # Start from the float16 model, converted for iOS 18, before any compression.
    optimize = ct.optimize.coreml
    config = optimize.OpPalettizerConfig(
        mode=mode,
        nbits=6,
        granularity="per_grouped_channel",
        group_size=16,
        enable_per_channel_scale=False,
    )
    return optimize.palettize_weights(model, optimize.OptimizationConfig(config))
