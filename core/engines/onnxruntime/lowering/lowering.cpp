#include "core/engines/onnxruntime/lowering/lowering.hpp"

#include <algorithm>
#include <map>

#include "core/engines/onnxruntime/lowering/box_selection.hpp"
#include "core/engines/onnxruntime/lowering/lowered_names.hpp"

namespace aneprof {
namespace {

void require_lowerable(const CoreMlModel& stage, const std::string& name) {
  if (stage.program || stage.suppression) return;
  throw Error(ErrorCode::unsupported_model,
              "{} runs only on Core ML, on a Mac. Elsewhere aneprof runs ML Programs: convert with "
              "convert_to=\"mlprogram\".",
              name.empty() ? fmt::format("A model of type {}", stage.description.type)
                           : fmt::format("The stage {:?}, of type {},", name, stage.description.type));
}

// Returns the minimum and maximum number of rows that a suppression stage declares for its outputs.
SizeRange declared_rows(const std::vector<Feature>& outputs) {
  for (const Feature& output : outputs) {
    if (output.shape_range && !output.shape_range->empty()) return output.shape_range->front();
    if (output.shape && output.shape->size() == 2 && output.shape->front() > 0)
      return {.min = output.shape->front(), .max = output.shape->front()};
  }
  return {};
}

// Lowers all stages into one graph, and connects them by the names of their features.
class PipelineLowering {
 public:
  PipelineLowering(const CoreMlModel& root, Float16Values float16_values,
                   const std::filesystem::path& onnx_path, const ProbePlan& probes)
      : root_(root),
        model_{.builder = OnnxBuilder(onnx_path),
               .float16_values = float16_values,
               .probes = ProbeList(probes)} {}

  std::vector<Reading> run(const std::optional<std::string>& function) {
    for_each_stage(root_, [&](const CoreMlModel& stage, const std::string& name) {
      if (stage.program)
        lower_program(stage, function_of(stage, name.empty() ? function : std::nullopt), name);
      if (stage.suppression) lower_suppression(*stage.suppression, stage.description, name);
    });
    model_.obstacles.throw_if_any();
    for (const Feature& output : signature_of(root_.description, function).outputs) {
      add_output(output);
    }
    if (Emitter edges(model_.builder, ""); !model_.probes.readings().empty())
      expose(model_.probes.take_since({}, edges), Value(peaks_name));
    model_.builder.save();
    return model_.probes.readings();
  }

 private:
  struct Made {
    Value value;
    DataType type = DataType::unknown;
  };

  // A feature that no earlier stage produced becomes an input of the whole graph.
  Term feature(const std::string& name, const ValueType& type, Emitter& user) {
    const DataType wanted = lowered_type(type.element);
    if (!features_.contains(name)) {
      features_[name] = {.value = type.is_state ? name + std::string(state_suffix) : name, .type = wanted};
      model_.builder.add_input(features_[name].value, wanted, type.shape);
    }
    return Term(user, features_[name].value, features_[name].type).cast(wanted);
  }

  void keep(const std::string& name, const Term& term) {
    features_[name] = {.value = term.value(), .type = term.type()};
  }

  void expose(const Term& term, const Value& name) {
    model_.builder.add_node("Identity", {term.value()}, {name}, {});
    model_.builder.add_output(name, term.type());
  }

  void lower_program(const CoreMlModel& stage, const Function& function, const std::string& name) {
    Emitter edges(model_.builder, "");
    Weights weights(stage.directory, stage.transposed_weights);
    Scope scope(weights, model_.float16_values == Float16Values::all_rounded);
    for (const Variable& input : function.body.inputs) {
      scope.define(input, feature(input.name, input.type, edges).value());
    }
    lower_block(function.body, name, scope, model_);
    for (const std::string& output : function.body.outputs) {
      keep(output, scope.term_of(output, edges));
    }
    for (const Variable& input : function.body.inputs) {
      if (input.type.is_state)
        expose(scope.term_of(input.name, edges), input.name + std::string(next_state_suffix));
    }
  }

  void lower_suppression(const BoxSuppression& stage, const ModelDescription& description,
                         const std::string& name) {
    Emitter emitter(model_.builder, qualified_name(name, stage.confidence_output));
    const ValueType numbers{.element = DataType::float32};
    const auto threshold = [&](const std::string& input, double fallback) {
      const std::vector<Feature>& given = root_.description.inputs;
      const bool is_given =
          features_.contains(input) || std::ranges::find(given, input, &Feature::name) != given.end();
      return is_given ? feature(input, numbers, emitter).reshape(Integers()) : emitter.scalar(fallback);
    };
    const SizeRange rows = declared_rows(description.outputs);
    const Term boxes = feature(stage.coordinates_input, numbers, emitter).reshape({-1, 4});
    const Term scores =
        feature(stage.confidence_input, numbers, emitter).apply("Flatten", {}, {{"axis", -1}});
    const Term kept =
        select_boxes(emitter, boxes, scores,
                     {.iou_threshold = threshold(stage.iou_threshold_input, stage.iou_threshold),
                      .least_score = threshold(stage.confidence_threshold_input, stage.confidence_threshold),
                      .per_class = stage.per_class,
                      .most_boxes = rows.max.value_or(0) > 0 ? *rows.max : INT32_MAX});
    keep(stage.confidence_output, padded_to(emitter, scores.gather(kept), rows.min));
    keep(stage.coordinates_output, padded_to(emitter, boxes.gather(kept), rows.min));
  }

  void add_output(const Feature& output) {
    if (!features_.contains(output.name))
      throw Error(ErrorCode::invalid_model, "The model declares the output {:?}, but never makes it.",
                  output.name);
    Emitter edges(model_.builder, "");
    Term term(edges, features_[output.name].value, features_[output.name].type);
    if (output.kind == FeatureKind::image && output.dtype == name_of(DataType::uint8))
      term = term.cast(DataType::float32).apply("Round").clipped(0, UINT8_MAX).cast(DataType::uint8);
    expose(term, output.name + std::string(output_suffix));
  }

  const CoreMlModel& root_;
  ModelLowering model_;
  std::map<std::string, Made> features_;
};

}  // namespace

std::vector<Reading> lower_to_onnx(const CoreMlModel& model, const std::optional<std::string>& function,
                                   Float16Values float16_values, const std::filesystem::path& onnx_path,
                                   const ProbePlan& probes) {
  for_each_stage(model, require_lowerable);
  return PipelineLowering(model, float16_values, onnx_path, probes).run(function);
}

}  // namespace aneprof
