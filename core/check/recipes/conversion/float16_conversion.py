import coremltools as ct
import numpy as np


def float16_options(shapes: dict[str, tuple], outputs: list[str]) -> dict[str, object]:
    # Call ct.convert(traced, **float16_options(...)). Any target from iOS 16 on will do.
    return {
        "inputs": [ct.TensorType(name, shapes[name], np.float16) for name in shapes],
        "outputs": [ct.TensorType(name, dtype=np.float16) for name in outputs],
        "compute_precision": ct.precision.FLOAT16,
        "minimum_deployment_target": ct.target.iOS18,
    }
