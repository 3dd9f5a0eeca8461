// Written by `./dev docs` from the daemon's tables and schemas. Do not edit it.

export const JOB_KINDS = ["profile", "doctor", "fallback", "compare", "check", "fix"];

export const MODEL_ENDINGS = [".mlpackage", ".mlmodel", ".mlmodelc", ".onnx", ".mil", ".chain", ".mlir", ".tflite", ".aimodel", ".aimodelc"];

export const WRAPPER_ENDINGS = [".pte"];

export const METRIC_TABLE = {
  predict_ms: { title: "Predict", unit: "ms" },
  cold_compile_ms: { title: "Cold compile", unit: "ms" },
  warm_compile_ms: { title: "Warm compile", unit: "ms" },
  peak_memory_bytes: { title: "Peak memory", unit: "bytes" },
  size_bytes: { title: "Size", unit: "bytes" },
  ane_percent: { title: "Ops on the ANE", unit: "percent" },
  predicted_ane_percent: { title: "Predicted cost on the ANE", unit: "percent" },
} as const;
