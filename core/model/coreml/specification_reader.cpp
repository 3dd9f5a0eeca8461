#include "core/model/coreml/specification_reader.hpp"

#include <coreml.pb.h>
#include <mil.pb.h>

#include "core/bundle/lfs_pointer.hpp"
#include "core/model/coreml/coreml_features.hpp"
#include "core/model/coreml/coreml_types.hpp"
#include "core/model/coreml/mil_reader.hpp"
#include "core/model/coreml/network_reader.hpp"
#include "core/model/coreml/package.hpp"
#include "core/model/protobuf/protobuf_file.hpp"
#include "core/model/protobuf/wire.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

constexpr int version_field = 1;
constexpr int interface_field = 2;
constexpr int first_kind_field = 200;

CoreMlModel read_model(std::string_view message, const std::filesystem::path& directory, int depth);

void read_pipeline(std::string_view message, CoreMlModel& pipeline, int depth) {
  enum Field : std::uint8_t { stage = 1, stage_name = 2 };
  std::vector<std::string> names;
  for_each_field(message, [&](const WireField& field) {
    if (field.number == stage)
      pipeline.stages.push_back(read_model(field.bytes, pipeline.directory, depth + 1));
    if (field.number == stage_name) names.emplace_back(field.bytes);
  });
  for (std::size_t index = 0; index < pipeline.stages.size(); ++index) {
    pipeline.stages[index].description.name =
        index < names.size() ? names[index] : fmt::format("model{}", index);
  }
}

BoxSuppression read_suppression(std::string_view bytes) {
  coreml_format::BoxSuppression message;
  parse_protobuf(bytes, message);
  return {.per_class = message.pick_top().per_class(),
          .iou_threshold = message.iou_threshold(),
          .confidence_threshold = message.confidence_threshold(),
          .confidence_input = message.confidence_input(),
          .coordinates_input = message.coordinates_input(),
          .iou_threshold_input = message.iou_threshold_input(),
          .confidence_threshold_input = message.confidence_threshold_input(),
          .confidence_output = message.confidence_output(),
          .coordinates_output = message.coordinates_output()};
}

void read_body(const WireField& body, CoreMlModel& model, int depth) {
  const std::string& type = model.description.type = coreml_type_name(body.number);
  if (type == "ml_program") {
    mil_format::Program program;
    parse_protobuf(body.bytes, program);
    model.program = read_program(program);
  } else if (type == "pipeline") {
    read_pipeline(body.bytes, model, depth);
  } else if (type.starts_with("pipeline_")) {
    for_each_field(body.bytes, [&](const WireField& field) {
      if (field.number == 1) read_pipeline(field.bytes, model, depth);
    });
  } else if (type.starts_with("neural_network")) {
    describe_network(body.bytes, model.description);
  } else if (type == "non_maximum_suppression") {
    model.suppression = read_suppression(body.bytes);
  }
}

CoreMlModel read_model(std::string_view message, const std::filesystem::path& directory, int depth) {
  if (depth > max_nesting) refuse_deep_nesting();
  CoreMlModel model{.directory = directory};
  bool has_interface = false;
  for_each_field(message, [&](const WireField& field) {
    if (field.number == version_field)
      model.description.specification_version = static_cast<int>(field.value);
    if (field.number >= first_kind_field) read_body(field, model, depth);
    if (field.number != interface_field) return;
    read_interface(field.bytes, model.description);
    has_interface = true;
  });
  if (!has_interface || model.description.type.empty())
    throw Error(ErrorCode::invalid_model, "it has no description or no body");
  return model;
}

}  // namespace

CoreMlModel read_specification(const std::filesystem::path& file, const std::string& label) {
  const MappedFile mapped(file);
  refuse_lfs_pointer(mapped.bytes(), label);
  try {
    return read_model(mapped.bytes(), file.parent_path(), 1);
  } catch (const Error& error) {
    throw damage_of(label, "a Core ML model", error);
  }
}

CoreMlModel read_leading_specification(std::string_view bytes) {
  std::string_view rest = bytes;
  while (take_field(rest).number < first_kind_field) {
  }
  return read_model(bytes.substr(0, bytes.size() - rest.size()), {}, 1);
}

}  // namespace aneprof
