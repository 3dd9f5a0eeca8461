#include "core/measure/input_plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/measure/input_shapes.hpp"
#include "core/model/graph/npy.hpp"
#include "core/system/mapped_file.hpp"
#include "core/text/suggestion.hpp"

namespace aneprof {
namespace {

constexpr double brightest_pixel = 255;
constexpr const char* default_text = "the quick brown fox jumps over the lazy dog";

template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  std::ranges::transform(items, std::back_inserter(names), &Named::name);
  return names;
}

std::vector<Feature> inputs_of_function(const ModelDescription& model,
                                        const std::optional<std::string>& function) {
  if (!function) return model.inputs;
  const auto functions =
      model.functions.value_or(std::vector<Signature>{{.name = "main", .inputs = model.inputs}});
  const auto found = std::ranges::find(functions, *function, &Signature::name);
  if (found == functions.end()) {
    throw Error(ErrorCode::invalid_input, "The model has no function {:?}. It has: {}.", *function,
                fmt::join(names_of(functions), ", "));
  }
  return found->inputs;
}

void check_names(const auto& by_name, const std::vector<Feature>& inputs) {
  for (const auto& [name, ignored] : by_name) {
    if (std::ranges::find(inputs, name, &Feature::name) != inputs.end()) continue;
    throw Error(ErrorCode::invalid_input, "The model has no input {:?}. {}", name,
                suggest(name, names_of(inputs)));
  }
}

void check_value(DataType type, double value) {
  if (!can_hold(type, value)) {
    throw Error(ErrorCode::invalid_input, "Its type is {}, which cannot hold {}.", name_of(type), value);
  }
}

void take_file(InputPlan& plan, const Feature& feature, const std::string& path) {
  Tensor tensor = parse_npy(MappedFile(path).bytes());
  // Image files are read as float32, because resized pixel values are seldom whole numbers.
  if (feature.kind == FeatureKind::image) plan.type = DataType::float32;
  if (tensor.type() != plan.type) tensor.for_each_value([&](double value) { check_value(plan.type, value); });
  plan.origin = InputOrigin::file;
  plan.file = std::move(tensor).converted_to(plan.type);
}

void take_bounds(InputPlan& plan, const InputSource& source) {
  if (source.text) {
    throw Error(
        ErrorCode::invalid_input, "It takes numbers, and not text.{}",
        source.text->ends_with(".npy") ? " Give that file as a file, which in Python is a Path." : "");
  }
  plan.origin = source.constant ? InputOrigin::constant : InputOrigin::range;
  const std::vector<double> bounds = source.range.value_or(std::vector(2, source.constant.value_or(0)));
  plan.low = bounds.at(0);
  plan.high = bounds.at(1);
  if (plan.low > plan.high)
    throw Error(ErrorCode::invalid_input, "The range {} must start at its lower end.", bounds);
  check_value(plan.type, plan.low);
  check_value(plan.type, plan.high);
}

void take_hint(InputPlan& plan, const ValueHint& hint) {
  plan.origin = InputOrigin::inferred;
  plan.role = hint.role;
  plan.is_whole = hint.role != InputRole::default_value;
  plan.low = hint.low;
  // A float16 represents every integer exactly only up to 2048.
  constexpr double last_consecutive_half = 2048;
  plan.high = plan.type == DataType::float16 && hint.role == InputRole::indices
                  ? std::min(hint.high, last_consecutive_half)
                  : hint.high;
}

// Refuses to guess, because a `?` that an author wrote, unlike a converter's batch axis, has no likely size.
void require_given_shapes(const std::vector<Feature>& features, const std::vector<InputPlan>& plans) {
  for (std::size_t input = 0; input < plans.size(); ++input) {
    if (!plans[input].shape_is_assumed) continue;
    throw Error(
        ErrorCode::invalid_input,
        "Input {0:?} has dynamic dimensions. Give its sizes with `shapes` (--shape), such as {0}={1}.",
        features[input].name, fmt::join(plans[input].shape, ","));
  }
}

bool takes_text(const Feature& feature) {
  const std::string string_type = name_of(DataType::string);
  return feature.kind == FeatureKind::string || feature.dtype == string_type ||
         feature.key_type == string_type;
}

InputPlan plan_text(const Feature& feature, const JobRequest& job) {
  const auto source = job.inputs.find(feature.name);
  if (job.shapes.contains(feature.name) || (source != job.inputs.end() && !source->second.text)) {
    throw Error(ErrorCode::invalid_input, "It takes only text: give it with `text` (--text).");
  }
  const std::string text = source == job.inputs.end() ? default_text : source->second.text.value();
  return {.name = feature.name,
          .type = DataType::string,
          .origin = InputOrigin::text,
          .text = text,
          .is_text_given = source != job.inputs.end()};
}

InputPlan plan_input(const Feature& feature, const JobRequest& job, const TensorFiles& files) try {
  if (takes_text(feature)) return plan_text(feature, job);
  InputPlan plan{.name = feature.name, .type = data_type_named(feature.dtype.value_or(""))};
  if (facts_of(plan.type).bits < 8) {
    throw Error(ErrorCode::invalid_input, "aneprof cannot supply a value of type {}.",
                feature.dtype.value_or(name_of(feature.kind)));
  }
  if (feature.kind == FeatureKind::image) plan.high = brightest_pixel;

  if (const auto file = files.find(feature.name); file != files.end()) {
    take_file(plan, feature, file->second);
  } else if (const auto source = job.inputs.find(feature.name); source != job.inputs.end()) {
    take_bounds(plan, source->second);
    plan.is_whole =
        plan.origin == InputOrigin::range && feature.values && feature.values->role == InputRole::indices;
  } else if (feature.values) {
    take_hint(plan, *feature.values);
  }
  choose_shape(plan, feature, job);
  return plan;
} catch (const Error& error) {
  throw Error(ErrorCode::invalid_input, "Input {:?}: {}", feature.name, error.what());
}

// An input that the default function does not take may be meant for another function.
InputPlan plan_input_of(const ModelDescription& model, const Feature& feature, const JobRequest& job,
                        const TensorFiles& files) try {
  return plan_input(feature, job, files);
} catch (const Error& error) {
  if (job.function || !model.functions || model.functions->size() < 2) throw;
  throw Error(error.code(), "{} That is for the default function. `function` (--function) chooses among {}.",
              error.what(), fmt::join(names_of(*model.functions), ", "));
}

}  // namespace

std::vector<InputPlan> plan_inputs(const ModelDescription& model, const JobRequest& job,
                                   const TensorFiles& files) {
  const std::vector<Feature> features = inputs_of_function(model, job.function);
  check_names(job.shapes, features);
  check_names(job.inputs, features);
  check_names(files, features);
  std::vector<InputPlan> plans;
  plans.reserve(features.size());
  for (const Feature& feature : features) {
    InputPlan& plan = plans.emplace_back(plan_input_of(model, feature, job, files));
    plan.stream = std::ssize(plans) - 1;
    plan.may_be_left_out =
        feature.optional && !job.inputs.contains(feature.name) && !job.shapes.contains(feature.name);
  }
  tie_shapes(features, plans);
  if (definition_of(model.format).needs_given_shapes) require_given_shapes(features, plans);
  settle_lengths(features, plans);
  return plans;
}

void settle_lengths(const std::vector<Feature>& features, std::vector<InputPlan>& plans) {
  for (std::size_t input = 0; input < plans.size(); ++input) {
    if (plans[input].role != InputRole::length) continue;
    const ValueHint& hint = features[input].values.value();
    const auto measured = std::ranges::find(plans, hint.length_of.value_or(""), &InputPlan::name);
    if (measured == plans.end() || hint.length_axis.value_or(0) >= std::ssize(measured->shape)) continue;
    plans[input].low = plans[input].high = static_cast<double>(measured->shape[hint.length_axis.value_or(0)]);
  }
}

}  // namespace aneprof
