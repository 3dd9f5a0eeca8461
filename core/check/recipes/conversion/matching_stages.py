import coremltools as ct
import numpy as np


def inputs_from(stage: ct.models.MLModel) -> list[ct.TensorType]:
    # Convert the next stage with these inputs, and join both by ct.utils.make_pipeline.
    # The outputs of the given stage are tensors of fixed shapes.
    dtypes = {"FLOAT16": np.float16, "FLOAT32": np.float32, "INT32": np.int32}
    inputs = []
    for output in stage.get_spec().description.output:
        array = output.type.multiArrayType
        dtype = dtypes[array.ArrayDataType.Name(array.dataType)]
        inputs.append(ct.TensorType(output.name, tuple(array.shape), dtype))
    return inputs
