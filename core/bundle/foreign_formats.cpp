#include "core/bundle/foreign_formats.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <array>

namespace aneprof {
namespace {

constexpr const char* from_weights =
    "Load it in PyTorch, and convert that with coremltools.convert or coreai-torch, or export it to ONNX.";
constexpr const char* from_pytorch =
    "Convert the traced or exported module with coremltools.convert, or with coreai-torch.";
constexpr const char* from_tensorflow = "Convert it with coremltools.convert, or to a .tflite.";

constexpr auto formats = std::to_array<ForeignFormat>({
    {".gguf", "a GGUF model, for llama.cpp",
     "Convert the PyTorch model that it came from, with coremltools.convert or coreai-torch."},
    {".safetensors", "a safetensors file, which has weights but no graph", from_weights},
    {".ckpt", "a training checkpoint", from_weights},
    {".pt", "a TorchScript model or a PyTorch checkpoint", from_pytorch},
    {".pth", "a PyTorch checkpoint or a TorchScript model", from_pytorch},
    {".ptl", "a TorchScript model for PyTorch Mobile", from_pytorch},
    {".torchscript", "a TorchScript model", from_pytorch},
    {".pt2", "a program from torch.export", from_pytorch},
    {"pytorch_model.bin", "a PyTorch checkpoint", from_weights},
    {".h5", "a Keras model", from_tensorflow},
    {".keras", "a Keras model", from_tensorflow},
    {".pb", "a TensorFlow graph", from_tensorflow},
    {".ort", "a model in ONNX Runtime's own format", "Give the .onnx that it was made from."},
    {".engine", "a TensorRT engine", "Give the .onnx that it was made from."},
    {".mlperf", "a performance report from Xcode", "Add it to the history with `aneprof import`."},
});

}  // namespace

std::span<const ForeignFormat> foreign_formats() {
  return formats;
}

std::optional<std::string> advice_on_foreign(const std::string& path) {
  for (const ForeignFormat& format : formats) {
    if (boost::algorithm::iends_with(path, format.extension))
      return fmt::format("{:?} is {}, which aneprof cannot run. {}", path, format.kind, format.advice);
  }
  return std::nullopt;
}

}  // namespace aneprof
