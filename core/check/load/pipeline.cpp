#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/check/load/load_detectors.hpp"

namespace aneprof {
namespace {

std::string mismatch_of(const Feature& wanted, const Feature* given) {
  if (given == nullptr)
    return wanted.optional ? "" : fmt::format("{:?}, which nothing before it gives", wanted.name);
  const auto is_rigid = [](const Feature& feature) {
    return !feature.shape_range && !feature.enumerated_shapes;
  };
  if (wanted.kind != FeatureKind::tensor && wanted.kind != FeatureKind::image && wanted.kind == given->kind)
    return "";
  if (wanted.kind == given->kind && wanted.dtype == given->dtype &&
      (wanted.shape == given->shape || !is_rigid(wanted) || !is_rigid(*given)))
    return "";
  const auto text_of = [](const Feature& feature) {
    return fmt::format("{} {}", feature.dtype.value_or(name_of(feature.kind)),
                       feature.shape.value_or(Shape()));
  };
  return fmt::format("{:?} as {}, and gets {}", wanted.name, text_of(wanted), text_of(*given));
}

void check_suppression(const CoreMlModel& stage, const CoreMlModel& pipeline, FindingList& findings) {
  std::vector<Feature> arrays = stage.description.inputs;
  std::ranges::copy(stage.description.outputs, std::back_inserter(arrays));
  std::erase_if(arrays, [](const Feature& feature) { return feature.kind != FeatureKind::tensor; });
  const std::string odd = first_feature(arrays, [&](const Feature& array) {
    return array.dtype != arrays.front().dtype || !is_among(array.dtype.value_or(""), {"float32", "float64"});
  });
  if (!odd.empty()) findings.add("suppression_stage_type", nullptr, odd);

  // Ultralytics pads to 80 classes. Rows that are padded to 16 values would explain that, so those pass too.
  constexpr std::int64_t row_alignment = 16;
  const auto scores = std::ranges::find(arrays, stage.suppression.value().confidence_input, &Feature::name);
  if (scores == arrays.end() || !scores->shape || scores->shape->size() != 2 ||
      scores->shape->back() % row_alignment == 0)
    return;
  bool computes_in_half = false;
  for_each_stage(pipeline, [&](const CoreMlModel& other, const std::string& /*name*/) {
    if (!other.program) return;
    for_each_operation(function_of(other, std::nullopt).body, [&](const Operation& operation) {
      computes_in_half = computes_in_half || (!operation.outputs.empty() &&
                                              operation.outputs.front().type.element == DataType::float16);
    });
  });
  if (computes_in_half)
    findings.add("suppression_class_count", nullptr, std::to_string(scores->shape->back()));
}

}  // namespace

void check_pipeline(const CoreMlModel& model, FindingList& findings) {
  std::map<std::string, const Feature*> known;
  for (const Feature& input : model.description.inputs) {
    known[input.name] = &input;
  }
  for (const CoreMlModel& stage : model.stages) {
    for (const Feature& input : stage.description.inputs) {
      const std::string fault =
          mismatch_of(input, known.contains(input.name) ? known.at(input.name) : nullptr);
      if (!fault.empty())
        findings.add("pipeline_stage_mismatch", nullptr,
                     fmt::format("The stage {:?} takes {}", stage.description.name, fault));
    }
    if (stage.suppression) check_suppression(stage, model, findings);
    check_pipeline(stage, findings);
    for (const Feature& output : stage.description.outputs) {
      known[output.name] = &output;
    }
  }
}

}  // namespace aneprof
