"""The recipes as a user gets them, and the means to convert a function that uses them."""

import json
from types import SimpleNamespace

import coremltools as ct
import numpy as np
import torch
import torch.nn.functional as F
from harness import ROOT
from torch import nn

FILES = sorted((ROOT / "core/check/recipes").glob("*/*.py"))
PRINTED = {file.stem: file.read_text().partition("\n\n\n")[2] for file in FILES}


def read_links():
    """Returns the codes of the causes and the rules that link each recipe."""
    links = {}
    for file in [ROOT / "core/fallback/causes.json", *(ROOT / "core/check").glob("*/rules.json")]:
        for entry in json.loads(file.read_text()):
            for cure in [entry, *entry.get("own_fixes", [])]:
                for name in cure.get("recipes", []):
                    links.setdefault(name, set()).add(entry["code"])
    return links


LINKS = read_links()


def recipe(name):
    """Runs only what is printed, with the usual imports."""
    names = {"torch": torch, "nn": nn, "F": F, "np": np, "ct": ct}
    exec(PRINTED[name], names)
    return SimpleNamespace(**names)


class Network(nn.Module):
    """Calls a function, with itself as the first argument if it has buffers."""

    def __init__(self, function, **buffers):
        super().__init__()
        self.function, self.has_buffers = function, bool(buffers)
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer)

    def forward(self, *inputs):
        return self.function(self, *inputs) if self.has_buffers else self.function(*inputs)


def declared(examples):
    return [
        ct.TensorType(f"x{index}", x.shape, np.float16 if x.is_floating_point() else np.int32)
        for index, x in enumerate(examples)
    ]


def convert(network, examples, **options):
    """Every buffer of the network becomes a state."""
    if not isinstance(network, nn.Module):
        network = Network(network)
    states = [
        ct.StateType(ct.TensorType(shape=buffer.shape, dtype=np.float16), name=name)
        for name, buffer in network.named_buffers()
    ]
    with torch.no_grad():
        traced = torch.jit.trace(network.eval(), tuple(examples), check_trace=False)
    usual = {"inputs": declared(examples), "minimum_deployment_target": ct.target.iOS18}
    return ct.convert(traced, states=states or None, skip_model_load=True, **usual | options)


def saved(model, path):
    model.save(path.with_suffix(".mlpackage"))
    return path.with_suffix(".mlpackage")


def faults_of(daemon, path, **query):
    """Returns the codes of the findings in the graph, and of the root causes, however little they cost."""
    prediction = daemon.predict(path, **query)
    causes = {reason["code"] for reason in prediction["reasons"] if reason["kind"] in ("root", "unknown")}
    return causes | {finding["code"] for finding in prediction.get("findings", [])}
