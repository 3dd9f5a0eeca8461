#include "core/model/coreml/coreml_model.hpp"

#include <algorithm>

#include "core/model/coreml/chain.hpp"
#include "core/model/coreml/compiled_reader.hpp"
#include "core/model/coreml/mil_text_reader.hpp"
#include "core/model/coreml/package.hpp"
#include "core/model/coreml/specification_reader.hpp"
#include "core/model/graph/weights.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

CoreMlModel read_package(const std::filesystem::path& package) {
  const std::filesystem::path root = root_model_of(package);
  CoreMlModel model = read_specification(root, root.lexically_relative(package).string());
  apply_edited_metadata(root.parent_path(), model.description);
  return model;
}

CoreMlModel read_by_format(const std::filesystem::path& path, ModelFormat format) {
  switch (format) {
    case ModelFormat::mlpackage: return read_package(path);
    case ModelFormat::mlmodel: return read_specification(path, "The file");
    case ModelFormat::mlmodelc: return read_compiled_model(path);
    case ModelFormat::mil: return read_mil_text(path, "The file");
    case ModelFormat::chain: return read_chain(path);
    default: break;
  }
  throw Error(ErrorCode::unsupported_model, "An .{} holds no Core ML ops.", name_of(format));
}

}  // namespace

CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format) {
  CoreMlModel model = read_by_format(path, format);
  model.description.format = format;
  return model;
}

void transpose_weights(CoreMlModel& model, const std::vector<std::string>& files) {
  if (files.empty()) return;
  std::vector<std::string> known;
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& /*name*/) {
    if (stage.program)
      std::ranges::copy_if(weight_files_of(*stage.program), std::back_inserter(known), is_npy_name);
  });
  for (const std::string& file : files) {
    if (std::ranges::count(known, file) > 0) continue;
    throw Error(ErrorCode::invalid_input, "`transpose` names {:?}, which is no .npy weight of the model. {}",
                file, known.empty() ? "It has none." : suggest(file, known));
  }
  model.transposed_weights = files;
  for (CoreMlModel& stage : model.stages) {
    stage.transposed_weights = files;
  }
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
