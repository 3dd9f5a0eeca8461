"""Written by `./dev docs` from the daemon's tables and schemas. Do not edit it."""

from __future__ import annotations

from typing import Literal, TypedDict

FOLDER_FORMATS = (
    ".mlpackage",
    ".mlmodelc",
    ".aimodel",
    ".aimodelc",
)
FILE_FORMATS = (
    ".mlmodel",
    ".onnx",
    ".mil",
    ".chain",
    ".mlir",
    ".tflite",
)
WRAPPER_FORMATS = [".pte"]
MARKER_FILES = {"coremldata.bin": ".mlmodelc", "main.mlirb": ".aimodel"}
RUNTIME_TITLES = {"coreml": "Core ML", "coreai": "Core AI"}
FOREIGN_FORMATS = {
    ".gguf": (
        "a GGUF model, for llama.cpp",
        "Convert the PyTorch model that it came from, with coremltools.convert or coreai-torch.",
    ),
    ".safetensors": (
        "a safetensors file, which has weights but no graph",
        "Load it in PyTorch, and convert that with coremltools.convert or coreai-torch, or export it to ONNX.",
    ),
    ".ckpt": (
        "a training checkpoint",
        "Load it in PyTorch, and convert that with coremltools.convert or coreai-torch, or export it to ONNX.",
    ),
    ".pt": (
        "a TorchScript model or a PyTorch checkpoint",
        "Convert the traced or exported module with coremltools.convert, or with coreai-torch.",
    ),
    ".pth": (
        "a PyTorch checkpoint or a TorchScript model",
        "Convert the traced or exported module with coremltools.convert, or with coreai-torch.",
    ),
    ".ptl": (
        "a TorchScript model for PyTorch Mobile",
        "Convert the traced or exported module with coremltools.convert, or with coreai-torch.",
    ),
    ".torchscript": (
        "a TorchScript model",
        "Convert the traced or exported module with coremltools.convert, or with coreai-torch.",
    ),
    ".pt2": (
        "a program from torch.export",
        "Convert the traced or exported module with coremltools.convert, or with coreai-torch.",
    ),
    "pytorch_model.bin": (
        "a PyTorch checkpoint",
        "Load it in PyTorch, and convert that with coremltools.convert or coreai-torch, or export it to ONNX.",
    ),
    ".h5": (
        "a Keras model",
        "Convert it with coremltools.convert, or to a .tflite.",
    ),
    ".keras": (
        "a Keras model",
        "Convert it with coremltools.convert, or to a .tflite.",
    ),
    ".pb": (
        "a TensorFlow graph",
        "Convert it with coremltools.convert, or to a .tflite.",
    ),
    ".ort": (
        "a model in ONNX Runtime's own format",
        "Give the .onnx that it was made from.",
    ),
    ".engine": (
        "a TensorRT engine",
        "Give the .onnx that it was made from.",
    ),
    ".mlperf": (
        "a performance report from Xcode",
        "Add it to the history with `aneprof import`.",
    ),
}
Metric = Literal[
    "predict_ms",
    "cold_compile_ms",
    "warm_compile_ms",
    "peak_memory_bytes",
    "size_bytes",
    "ane_percent",
    "predicted_ane_percent",
]


class ProfileFields(TypedDict, total=False):
    replace: bool | None
    engine: str | None
    simulate: bool | None
    launches: int | None
    iterations: int | None
    warmup_iterations: int | None
    warmup_s: float | None
    budget_s: float | None
    cooldown_s: float | None
    cold: bool | None
    ops: bool | None
    detailed: bool | None
    samples: bool | None
    accuracy: bool | None
    min_snr_db: float | None
    max_predict_ms: float | None
    max_cold_compile_ms: float | None
    max_peak_memory_bytes: float | None
    max_size_bytes: float | None
    min_ane_percent: float | None
    function: str | None
    upper_bound: bool | None
    seed: int | None
    timeout_s: float | None
    launch_timeout_s: float | None
    priority: Literal["low", "normal", "high"] | None


class CompareFields(TypedDict, total=False):
    pairs: int | None
    pairs_budget_s: float | None
    interleave: bool | None
    engine: str | None
    simulate: bool | None
    iterations: int | None
    warmup_iterations: int | None
    warmup_s: float | None
    budget_s: float | None
    cooldown_s: float | None
    cold: bool | None
    ops: bool | None
    samples: bool | None
    accuracy: bool | None
    min_snr_db: float | None
    max_predict_ms: float | None
    max_cold_compile_ms: float | None
    max_peak_memory_bytes: float | None
    max_size_bytes: float | None
    min_ane_percent: float | None
    function: str | None
    upper_bound: bool | None
    seed: int | None
    timeout_s: float | None
    launch_timeout_s: float | None
    priority: Literal["low", "normal", "high"] | None


class FallbackFields(TypedDict, total=False):
    chip: Literal["m1", "m2", "m3", "m4", "m5", "m6", "a14", "a15", "a16", "a17", "a18", "a19"] | None
    os: str | None
    ops: bool | None
    function: str | None
    timeout_s: float | None
    launch_timeout_s: float | None
    priority: Literal["low", "normal", "high"] | None


class CheckFields(TypedDict, total=False):
    chip: Literal["m1", "m2", "m3", "m4", "m5", "m6", "a14", "a15", "a16", "a17", "a18", "a19"] | None
    os: str | None
    simulate: bool | None
    function: str | None
    seed: int | None
    timeout_s: float | None
    launch_timeout_s: float | None
    priority: Literal["low", "normal", "high"] | None


class FixFields(TypedDict, total=False):
    chip: Literal["m1", "m2", "m3", "m4", "m5", "m6", "a14", "a15", "a16", "a17", "a18", "a19"] | None
    os: str | None
    min_os: str | None
    min_snr_db: float | None
    function: str | None
    seed: int | None
    timeout_s: float | None
    launch_timeout_s: float | None
    priority: Literal["low", "normal", "high"] | None
