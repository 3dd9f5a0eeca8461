#include "core/model/coreml_reader.hpp"

#include <coreml.pb.h>

#include "core/model/coreml_features.hpp"
#include "core/model/coreml_types.hpp"
#include "core/model/mil_reader.hpp"
#include "core/model/package.hpp"
#include "core/model/protobuf_file.hpp"

namespace aneprof {
namespace {

using Model = coreml_format::Model;

const coreml_format::Pipeline& pipeline_of(const Model& model) {
  if (model.has_pipeline_classifier()) return model.pipeline_classifier().pipeline();
  if (model.has_pipeline_regressor()) return model.pipeline_regressor().pipeline();
  return model.pipeline();
}

void collect_programs(const Model& model, std::vector<Program>& programs) {
  if (model.has_ml_program()) programs.push_back(read_program(model.ml_program()));
  for (const Model& stage : pipeline_of(model).stages()) {
    collect_programs(stage, programs);
  }
}

}  // namespace

CoreMlModel read_coreml_model(const std::filesystem::path& path, ModelFormat format) {
  const bool in_package = format == ModelFormat::mlpackage;
  const std::filesystem::path specification = in_package ? root_model_of(path) : path;
  const std::string label = in_package ? specification.lexically_relative(path).string() : "The file";

  Model message;
  if (!parse_protobuf_file(specification, label, message) || message.specification_version() <= 0 ||
      !message.has_interface() || message.kind_case() == Model::KIND_NOT_SET) {
    throw Error(ErrorCode::invalid_model, "{} is not a Core ML model, or is damaged.", label);
  }
  CoreMlModel model{.description = {.format = format, .type = coreml_type_name(message.kind_case())},
                    .directory = specification.parent_path()};
  read_interface(message.interface(), model.description);
  collect_programs(message, model.programs);
  return model;
}

}  // namespace aneprof
