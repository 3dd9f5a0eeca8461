#include "core/model/describe.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/model/coreml/coreml_features.hpp"
#include "core/model/coreml/coreml_model.hpp"
#include "core/model/coreml/coreml_types.hpp"
#include "core/model/graph/input_roles.hpp"
#include "core/model/graph/weight_summary.hpp"
#include "core/model/graph/weights.hpp"
#include "core/model/onnx/onnx_description.hpp"

namespace aneprof {
namespace {

void describe_program(const CoreMlModel& model, ModelDescription& description) {
  const Program& program = model.program.value();
  std::set<std::string> precisions;
  std::optional<Error> oversize;
  const auto count = [&](const Operation& operation) {
    if (operation.type != "const") ++description.op_counts[operation.type];
    for (const Variable& output : operation.outputs) {
      if (!oversize) oversize = fault_of_size(output.type.shape.value_or(Shape()));
    }
    // An fp16 model casts to and from its fp32 interface, which does not make it mixed.
    if (operation.is_constant() || operation.type == "cast") return;
    for (const Variable& output : operation.outputs) {
      if (is_floating(output.type.element)) precisions.insert(name_of(output.type.element));
    }
  };
  for (const auto& [name, function] : program.functions) {
    for_each_operation(function.body, count);
  }
  if (oversize) description.problems.push_back(to_failure(*oversize));
  if (!precisions.empty()) description.precision = precisions.size() == 1 ? *precisions.begin() : "mixed";
  const WeightSummary weights = summarise_weights(program);
  description.parameter_count = weights.parameter_count;
  description.weight_bytes = weights.bytes;
  description.compression.assign(weights.compression.begin(), weights.compression.end());
  std::ranges::move(Weights(model.directory).find_problems(program),
                    std::back_inserter(description.problems));
}

void add_known(std::optional<std::int64_t>& total, std::optional<std::int64_t> part) {
  if (part) total = total.value_or(0) + *part;
}

void add_stage(const ModelDescription& stage, ModelDescription& pipeline) {
  PipelineStage summary{
      .name = stage.name, .type = stage.type, .inputs = stage.inputs, .outputs = stage.outputs};
  for (const auto& [type, count] : stage.op_counts) {
    pipeline.op_counts[type] += count;
    summary.op_count += count;
  }
  if (!pipeline.stages) pipeline.stages.emplace();
  pipeline.stages->push_back(std::move(summary));
  for (PipelineStage inner : stage.stages.value_or(std::vector<PipelineStage>())) {
    inner.name = fmt::format("{}/{}", stage.name, inner.name);
    pipeline.stages->push_back(std::move(inner));
  }
  add_known(pipeline.parameter_count, stage.parameter_count);
  add_known(pipeline.weight_bytes, stage.weight_bytes);
  if (stage.precision)
    pipeline.precision =
        pipeline.precision.value_or(*stage.precision) == stage.precision ? stage.precision : "mixed";
  std::set<std::string> compression(pipeline.compression.begin(), pipeline.compression.end());
  compression.insert(stage.compression.begin(), stage.compression.end());
  pipeline.compression.assign(compression.begin(), compression.end());
  std::ranges::copy(stage.problems, std::back_inserter(pipeline.problems));
  std::ranges::copy(stage.warnings, std::back_inserter(pipeline.warnings));
}

ModelDescription describe_with_stages(const CoreMlModel& model) {
  ModelDescription description = model.description;
  if (model.program) describe_program(model, description);
  for (const CoreMlModel& stage : model.stages) {
    add_stage(describe_with_stages(stage), description);
  }
  return description;
}

void give_default(std::vector<Feature>& inputs, const std::string& name, double value) {
  const auto input = std::ranges::find(inputs, name, &Feature::name);
  if (input != inputs.end() && std::isfinite(value))
    input->values = ValueHint{.role = InputRole::default_value, .low = value, .high = value};
}

void hint_inputs(const CoreMlModel& model, ModelDescription& description) {
  if (model.program && description.functions) {
    for (Signature& signature : *description.functions) {
      find_input_roles(function_of(model, signature.name).body, signature.inputs);
    }
    adopt_default_function(description);
    return;
  }
  for_each_stage(model, [&](const CoreMlModel& stage, const std::string& /*name*/) {
    if (stage.program) find_input_roles(function_of(stage, std::nullopt).body, description.inputs);
    if (!stage.suppression) return;
    give_default(description.inputs, stage.suppression->iou_threshold_input,
                 stage.suppression->iou_threshold);
    give_default(description.inputs, stage.suppression->confidence_threshold_input,
                 stage.suppression->confidence_threshold);
  });
}

ModelDescription describe_coreml(const std::filesystem::path& path, ModelFormat format) {
  const CoreMlModel model = read_coreml_model(path, format);
  ModelDescription description = describe_with_stages(model);
  hint_inputs(model, description);
  description.minimum_os = minimum_os_of(description.specification_version.value_or(0));
  if (format == ModelFormat::mlmodel && !description.problems.empty())
    description.problems.back().detail += " An ML Program's weights are in its .mlpackage.";
  if (format == ModelFormat::mil) description.external_files = weight_files_of(model.program.value());
  return description;
}

}  // namespace

ModelDescription describe_model(const std::filesystem::path& path, ModelFormat format) {
  ModelDescription description = definition_of(format).family == FormatFamily::onnx
                                     ? describe_onnx(path)
                                     : describe_coreml(path, format);
  if (description.external_files && description.external_files->empty()) description.external_files.reset();
  description.runnable = description.problems.empty();
  return description;
}

}  // namespace aneprof
