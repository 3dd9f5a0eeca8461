#include "core/engines/onnxruntime/lowering/ops.hpp"

#include <array>

#include "core/model/graph/decompress.hpp"

namespace aneprof {
namespace {

constexpr auto families = std::to_array<std::pair<const char*, OpTable (*)()>>({
    {"Activations", activation_ops},
    {"Control flow, lists and state", control_ops},
    {"Convolution and pooling", convolution_ops},
    {"Classes and boxes", detection_ops},
    {"Elementwise", elementwise_ops},
    {"Gather and scatter", gathering_ops},
    {"Layout", layout_ops},
    {"Linear algebra", linear_ops},
    {"Normalization", normalization_ops},
    {"Quantization", quantization_ops},
    {"Random", random_ops},
    {"Recurrent", recurrent_ops},
    {"Reduction", reduction_ops},
    {"Resizing", resizing_ops},
    {"Sampling", sampling_ops},
    {"Slicing and padding", slicing_ops},
    {"Making and sorting tensors", tensor_ops},
});

}  // namespace

const Lowering* find_lowering(const std::string& type) {
  static const OpTable table = [] {
    OpTable merged;
    for (const auto& [title, family] : families) {
      merged.merge(family());
    }
    return merged;
  }();
  const auto found = table.find(type);
  return found == table.end() ? nullptr : &found->second;
}

std::map<std::string, std::vector<std::string>> op_types_by_family() {
  std::map<std::string, std::vector<std::string>> types = {{"Constants", decompressed_op_types()}};
  types["Constants"].insert(types["Constants"].begin(), "const");
  for (const auto& [title, family] : families) {
    for (const auto& [type, lowering] : family()) {
      types[title].push_back(type);
    }
  }
  return types;
}

}  // namespace aneprof
