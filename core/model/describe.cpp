#include "core/model/describe.hpp"

#include <algorithm>
#include <set>

#include "core/model/compiled_reader.hpp"
#include "core/model/coreml_reader.hpp"
#include "core/model/onnx_reader.hpp"
#include "core/model/weights.hpp"

namespace aneprof {
namespace {

std::optional<std::string> precision_of(std::set<DataType> types) {
  std::erase_if(types, std::not_fn(is_floating));
  if (types.empty()) return std::nullopt;
  return types.size() == 1 ? name_of(*types.begin()) : "mixed";
}

ModelDescription describe_onnx(const std::filesystem::path& path) {
  OnnxModel model = read_onnx_model(path);
  model.description.precision = precision_of(model.types);
  return std::move(model.description);
}

ModelDescription describe_coreml(const std::filesystem::path& path, ModelFormat format) {
  CoreMlModel model = read_coreml_model(path, format);
  ModelDescription& description = model.description;

  std::set<DataType> computed_types;
  const auto count = [&](const Operation& operation) {
    if (operation.type != "const") ++description.op_counts[operation.type];
    // An fp16 model casts to and from its fp32 interface, which does not make it mixed.
    if (operation.is_constant() || operation.type == "cast") return;
    for (const Variable& output : operation.outputs) {
      computed_types.insert(output.type.element);
    }
  };
  Weights weights(model.directory);
  for (const Program& program : model.programs) {
    for (const auto& [name, function] : program.functions) {
      for_each_operation(function.body, count);
    }
    std::ranges::move(weights.find_problems(program), std::back_inserter(description.problems));
  }
  description.precision = precision_of(computed_types);
  return std::move(description);
}

ModelDescription describe_by_format(const std::filesystem::path& path, ModelFormat format) {
  if (format == ModelFormat::onnx) return describe_onnx(path);
  if (format == ModelFormat::mlmodelc) return read_compiled_model(path);
  return describe_coreml(path, format);
}

}  // namespace

ModelDescription describe_model(const std::filesystem::path& path, ModelFormat format) {
  ModelDescription description = describe_by_format(path, format);
  description.runnable = description.problems.empty();
  return description;
}

}  // namespace aneprof
