#include "core/engines/iree/description.hpp"

#include <algorithm>

#include "core/bundle/lfs_pointer.hpp"
#include "core/engines/iree/compiled_module.hpp"
#include "core/engines/iree/mlir_outline.hpp"
#include "core/model/graph/data_type.hpp"
#include "core/system/files.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof::iree {
namespace {

DataType type_of_element(const std::string& element) {
  if (element == "i1") return DataType::boolean;
  if (element == "index") return DataType::int64;
  for (const auto& [short_form, long_form] :
       {std::pair("f", "float"), {"bf", "bfloat"}, {"i", "int"}, {"si", "int"}, {"ui", "uint"}}) {
    if (element.starts_with(short_form))
      return data_type_named(long_form + element.substr(std::string_view(short_form).size()));
  }
  return DataType::unknown;
}

std::vector<Feature> features_of(const std::vector<MlirValue>& values) {
  std::vector<Feature> features;
  for (const MlirValue& value : values) {
    const DataType type = type_of_element(value.element);
    if (type == DataType::unknown) {
      features.push_back({.name = value.name, .dtype = std::string(value.type)});
    } else {
      features.push_back({.name = value.name,
                          .kind = value.shape ? FeatureKind::tensor : FeatureKind::number,
                          .dtype = name_of(type),
                          .shape = value.shape.value_or(Shape())});
    }
  }
  return features;
}

ModelDescription describe_text(std::string_view text, ModelFormat format) {
  const MlirOutline outline = outline_of(text);
  ModelDescription description{
      .format = format, .type = name_of(format), .op_counts = outline.op_counts, .runnable = true};
  const MlirFunction* usual = outline.find(std::nullopt);
  if (usual == nullptr) return description;
  description.inputs = features_of(usual->inputs);
  description.outputs = features_of(usual->results);
  if (outline.functions.size() == 1 && usual->name == "main") return description;
  description.default_function = usual->name;
  description.functions.emplace();
  for (const MlirFunction& function : outline.functions) {
    description.functions->push_back({.name = function.name,
                                      .inputs = features_of(function.inputs),
                                      .outputs = features_of(function.results)});
  }
  return description;
}

}  // namespace

std::optional<ModelDescription> describe(const std::filesystem::path& path, ModelFormat format) {
  if (format != ModelFormat::mlir && format != ModelFormat::tflite) return std::nullopt;
  const MappedFile file(path);
  refuse_lfs_pointer(file.bytes(), "The file");
  if (format == ModelFormat::mlir && !outline_of(without_byte_order_mark(file.bytes())).functions.empty())
    return describe_text(without_byte_order_mark(file.bytes()), format);

  const TemporaryDirectory folder(path.parent_path().parent_path());
  Workshop workshop(folder.path());
  try {
    return describe_text(MappedFile(workshop.path_of(import_model(path, format, workshop).file)).bytes(),
                         format);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::compile_failed) throw;
    // Invalid MLIR gets an empty description, so that the job that compiles it reports the error.
    if (format == ModelFormat::mlir) return describe_text("", format);
    throw Error(ErrorCode::invalid_model, "{}", error.what());
  }
}

}  // namespace aneprof::iree
