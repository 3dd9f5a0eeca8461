import coremltools as ct


def passes_without_norm_fusion() -> ct.PassPipeline:
    # Give ct.convert the result as its pass_pipeline.
    passes = ct.PassPipeline.DEFAULT
    passes.remove_passes(["common::fuse_layernorm_or_instancenorm"])
    return passes
