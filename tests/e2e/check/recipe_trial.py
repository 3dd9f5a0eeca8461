"""Checks and runs the models that a test converts."""

import numpy as np
import torch
from recipe_book import LINKS, saved
from sample_models.model_builders import run_on, snr_db

# Float16 gives about 60 dB, and a wrong form under 20.
LEAST_SNR_DB = 35


class Trial:
    def __init__(self, daemon, folder):
        self.daemon, self.folder = daemon, folder

    def path_of(self, model):
        return saved(model, self.folder / f"m{len(list(self.folder.iterdir()))}")

    def findings(self, model, *flags, inputs=None):
        """Returns the codes of the findings in the graph, and also in a run if it has inputs."""
        path = self.path_of(model)
        flags = [*flags] if inputs else [*flags, "--graph-only"]
        for name, values in arrays_for(model, inputs or []).items():
            file = path.with_name(f"{path.stem}-{name}.npy")
            np.save(file, values)
            flags += ["--input", f"{name}={file}"]
        check = self.daemon.cli_json("model-check", "check", path, *flags, status=None)
        assert not inputs or check["samples"] > 0
        return {finding["code"] for finding in check["findings"]}

    def answered_by(self, name, model, *flags, inputs=None):
        """Returns the codes of those findings whose rules link the recipe."""
        return self.findings(model, *flags, inputs=inputs) & LINKS[name]

    def outputs(self, model, inputs):
        outputs = run_on(self.daemon, self.path_of(model), arrays_for(model, inputs))
        return [torch.tensor(outputs[one.name]) for one in model.get_spec().description.output]

    def assert_cured(self, model, inputs, expected, *flags):
        """Asserts that the graph has no finding, and that the converted model gives the expected outputs."""
        assert self.findings(model, *flags) == set()
        for got, right in zip(self.outputs(model, inputs), expected, strict=True):
            assert_alike(got, right)


def assert_alike(got, right):
    assert snr_db(got.numpy(), right.detach().numpy()) > LEAST_SNR_DB


def arrays_for(model, inputs):
    """Names the tensors after the model's inputs, and gives them those inputs' types."""
    arrays = {}
    for feature, x in zip(model.get_spec().description.input, inputs, strict=False):
        array = feature.type.multiArrayType
        arrays[feature.name] = x.numpy().astype(array.ArrayDataType.Name(array.dataType).lower())
    return arrays
