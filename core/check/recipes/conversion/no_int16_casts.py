import coremltools as ct


def passes_without_int16_casts() -> ct.PassPipeline:
    # Give ct.convert the result as its pass_pipeline. Integers then stay in int32.
    passes = ct.PassPipeline.DEFAULT
    passes.remove_passes(["common::add_int16_cast"])
    return passes
