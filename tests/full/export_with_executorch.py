"""Writes programs with ExecuTorch's exporter, and takes their packages out with its own code."""

import sys
from pathlib import Path

import numpy as np
import torch
from executorch.backends.apple.coreml import executorchcoreml
from executorch.backends.apple.coreml.partition import CoreMLPartitioner
from executorch.exir import to_edge_transform_and_lower

folder = Path(sys.argv[1])
torch.manual_seed(0)
network = torch.nn.Sequential(torch.nn.Linear(8, 16), torch.nn.Sigmoid(), torch.nn.Linear(16, 4)).eval()
x = torch.rand(2, 8)
np.savez(folder / "sample.npz", x=x.numpy(), y=network(x).detach().numpy())
for name, left_out in {"whole": [], "split": ["aten.sigmoid.default"]}.items():
    partitioner = CoreMLPartitioner(skip_ops_for_coreml_delegation=left_out)
    edge = to_edge_transform_and_lower(torch.export.export(network, (x,)), partitioner=[partitioner])
    for place, (_, partition) in enumerate(edge.exported_program().graph_module.named_children()):
        unpacked = folder / f"{name}-{place}"
        unpacked.mkdir()
        assert executorchcoreml.unflatten_directory_contents(partition.processed_bytes, str(unpacked))
    (folder / f"{name}.pte").write_bytes(edge.to_executorch().buffer)
