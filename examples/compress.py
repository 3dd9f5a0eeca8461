"""Writes compressed copies of a Core ML model into the current folder.

python examples/compress.py model.mlpackage int8 int4 palette6
"""

import argparse

import coremltools as ct
from coremltools.optimize import coreml as optimize

METHODS = {
    "int8": (optimize.linear_quantize_weights, optimize.OpLinearQuantizerConfig(dtype="int8")),
    "int4": (
        optimize.linear_quantize_weights,
        optimize.OpLinearQuantizerConfig(dtype="int4", granularity="per_block", block_size=32),
    ),
    "palette6": (optimize.palettize_weights, optimize.OpPalettizerConfig(mode="uniform", nbits=6)),
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("model", help="an .mlpackage. int4 needs one that was converted for iOS 18")
    parser.add_argument("methods", nargs="+", choices=METHODS)
    parser.add_argument(
        "--skip", action="append", default=[], metavar="LAYER", help="a layer to leave uncompressed"
    )
    options = parser.parse_args()
    model = ct.models.MLModel(options.model, skip_model_load=True)
    if "int4" in options.methods and model.get_spec().specificationVersion < ct.target.iOS18:
        parser.error("int4 needs a model that was converted with minimum_deployment_target=ct.target.iOS18")
    (body,) = model.get_spec().mlProgram.functions["main"].block_specializations.values()
    layers = {output.name for op in body.operations for output in op.outputs}
    if unknown := sorted(set(options.skip) - layers):
        parser.error(f"the model has no layer called {', '.join(unknown)}")
    skipped = dict.fromkeys(options.skip)
    for name in options.methods:
        compress, settings = METHODS[name]
        compress(model, optimize.OptimizationConfig(settings, op_name_configs=skipped)).save(
            f"{name}.mlpackage"
        )


if __name__ == "__main__":
    main()
