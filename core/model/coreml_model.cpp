#include "core/model/coreml_model.hpp"

#include "core/model/compiled_reader.hpp"
#include "core/model/mil_text_reader.hpp"
#include "core/model/package.hpp"
#include "core/model/specification_reader.hpp"

namespace aneprof {
namespace {

CoreMlModel read_package(const std::filesystem::path& package) {
  const std::filesystem::path root = root_model_of(package);
  CoreMlModel model = read_specification(root, root.lexically_relative(package).string());
  apply_edited_metadata(root.parent_path(), model.description);
  return model;
}

CoreMlModel read_by_format(const std::filesystem::path& path, ModelFormat format) {
  if (format == ModelFormat::mlpackage) return read_package(path);
  if (format == ModelFormat::mlmodelc) return read_compiled_model(path);
  return format == ModelFormat::mil ? read_mil_text(path, "The file") : read_specification(path, "The file");
}

}  // namespace

CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format) {
  CoreMlModel model = read_by_format(path, format);
  model.description.format = format;
  return model;
}

void for_each_stage(const CoreMlModel& model,
                    const std::function<void(const CoreMlModel&, const std::string& name)>& visit) {
  if (model.stages.empty()) visit(model, "");
  for (const CoreMlModel& stage : model.stages) {
    for_each_stage(stage, [&](const CoreMlModel& leaf, const std::string& inner) {
      visit(leaf, stage.description.name + (inner.empty() ? "" : "/") + inner);
    });
  }
}

const Function& function_of(const CoreMlModel& model, const std::optional<std::string>& name) {
  const std::string chosen = name.value_or(model.description.default_function.value_or("main"));
  const auto& functions = model.program.value().functions;
  if (!functions.contains(chosen))
    throw Error(ErrorCode::invalid_model, "The program has no function {:?}.", chosen);
  return functions.at(chosen);
}

}  // namespace aneprof
