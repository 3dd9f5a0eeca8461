#include "core/measure/input_plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/documents/suggestion.hpp"
#include "core/model/npy.hpp"
#include "core/system/mapped_file.hpp"

namespace aneprof {
namespace {

constexpr double max_input_elements = 1 << 29;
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
    throw Error(ErrorCode::invalid_input, "The model has no function {:?}. {}", *function,
                suggest(*function, names_of(functions)));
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

std::optional<std::vector<SizeRange>> allowed_sizes(const Feature& feature) {
  if (feature.shape_range || !feature.shape) return feature.shape_range;
  std::vector<SizeRange> ranges;
  for (const std::int64_t size : *feature.shape) {
    ranges.push_back(size == unknown_size ? SizeRange() : SizeRange{.min = size, .max = size});
  }
  return ranges;
}

std::string range_text(const SizeRange& range) {
  if (!range.max) return range.min == 0 ? "any" : fmt::format("{} or more", range.min);
  return range.min == range.max ? std::to_string(range.min) : fmt::format("{} to {}", range.min, *range.max);
}

void check_shape(const Feature& feature, const Shape& shape) {
  if (feature.enumerated_shapes) {
    if (std::ranges::count(*feature.enumerated_shapes, shape) > 0) return;
    throw Error(ErrorCode::invalid_input, "The shape is {}, but the model takes {}.", shape,
                fmt::join(*feature.enumerated_shapes, " or "));
  }
  const auto ranges = allowed_sizes(feature);
  const auto within = [](std::int64_t size, const SizeRange& range) {
    return size >= range.min && size <= range.max.value_or(size);
  };
  if (!ranges || std::ranges::equal(shape, *ranges, within)) return;
  throw Error(ErrorCode::invalid_input, "The shape is {}, but the model takes [{}].", shape,
              fmt::join(std::views::transform(*ranges, range_text), ", "));
}

void check_size(const Shape& shape) {
  double count = 1;
  for (const std::int64_t size : shape) {
    count *= static_cast<double>(size);
  }
  if (count <= max_input_elements) return;
  throw Error(ErrorCode::invalid_input, "The shape {} is over the limit of {} elements.", shape,
              max_input_elements);
}

void check_value(DataType type, double value) {
  if (!can_hold(type, value)) {
    throw Error(ErrorCode::invalid_input, "Its type is {}, which cannot hold {}.", name_of(type), value);
  }
}

void take_file(InputPlan& plan, const Feature& feature, const std::string& path) {
  Tensor tensor = parse_npy(MappedFile(path).bytes());
  // Resized pixel values are seldom whole numbers.
  if (feature.kind == FeatureKind::image) plan.type = DataType::float32;
  if (tensor.type() != plan.type) tensor.for_each_value([&](double value) { check_value(plan.type, value); });
  plan.origin = InputOrigin::file;
  plan.file = std::move(tensor).converted_to(plan.type);
}

void take_bounds(InputPlan& plan, const InputSource& source) {
  if (source.text) throw Error(ErrorCode::invalid_input, "It takes numbers, and not text.");
  plan.origin = source.constant ? InputOrigin::constant : InputOrigin::range;
  const std::vector<double> bounds = source.range.value_or(std::vector(2, source.constant.value_or(0)));
  plan.low = bounds.at(0);
  plan.high = bounds.at(1);
  if (plan.low > plan.high)
    throw Error(ErrorCode::invalid_input, "The range {} must start at its lower end.", bounds);
  check_value(plan.type, plan.low);
  check_value(plan.type, plan.high);
}

void choose_shape(InputPlan& plan, const Feature& feature, const JobRequest& job) {
  const auto requested = job.shapes.find(feature.name);
  if (plan.file) {
    plan.shape = plan.file->shape();
    if (requested != job.shapes.end() && requested->second != plan.shape) {
      throw Error(ErrorCode::invalid_input, "The file's shape is {}, but `shapes` says {}.", plan.shape,
                  requested->second);
    }
  } else if (requested != job.shapes.end()) {
    plan.shape = requested->second;
  } else {
    plan.shape = feature.shape.value_or(Shape{unknown_size});
    plan.shape_is_assumed = std::ranges::count(plan.shape, unknown_size) > 0;
    std::ranges::replace(plan.shape, unknown_size, 1);
  }
  check_shape(feature, plan.shape);
  check_size(plan.shape);
}

// A size that the job gave for one input also settles the open sizes of that name in the others.
void tie_named_axes(const std::vector<Feature>& features, std::vector<InputPlan>& plans) {
  std::map<std::string, std::int64_t> given;
  for (std::size_t input = 0; input < plans.size(); ++input) {
    const auto names = features[input].axis_names.value_or(std::vector<std::string>());
    for (std::size_t axis = 0; axis < names.size() && !plans[input].shape_is_assumed; ++axis) {
      if (!names[axis].empty()) given.emplace(names[axis], plans[input].shape.at(axis));
    }
  }
  for (std::size_t input = 0; input < plans.size(); ++input) {
    InputPlan& plan = plans[input];
    const Feature& feature = features[input];
    if (!plan.shape_is_assumed || !feature.axis_names) continue;
    plan.shape_is_assumed = false;
    for (std::size_t axis = 0; axis < plan.shape.size(); ++axis) {
      if (const auto size = given.find(feature.axis_names->at(axis)); size != given.end()) {
        plan.shape[axis] = size->second;
      } else if (feature.shape->at(axis) == unknown_size) {
        plan.shape_is_assumed = true;
      }
    }
    check_size(plan.shape);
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
    throw Error(ErrorCode::invalid_input, "It takes only text: give `text`, or --text.");
  }
  const std::string text = source == job.inputs.end() ? default_text : source->second.text.value();
  return {.name = feature.name, .type = DataType::string, .origin = InputOrigin::text, .text = text};
}

InputPlan plan_input(const Feature& feature, const LaunchRequest& request) try {
  if (takes_text(feature)) return plan_text(feature, request.job);
  InputPlan plan{.name = feature.name, .type = data_type_named(feature.dtype.value_or(""))};
  if (facts_of(plan.type).bits < 8) {
    throw Error(ErrorCode::invalid_input, "aneprof cannot supply a value of type {}.",
                feature.dtype.value_or(name_of(feature.kind)));
  }
  if (feature.kind == FeatureKind::image) plan.high = brightest_pixel;

  if (const auto file = request.input_files.find(feature.name); file != request.input_files.end()) {
    take_file(plan, feature, file->second);
  } else if (const auto source = request.job.inputs.find(feature.name); source != request.job.inputs.end()) {
    take_bounds(plan, source->second);
  }
  choose_shape(plan, feature, request.job);
  return plan;
} catch (const Error& error) {
  throw Error(ErrorCode::invalid_input, "Input {:?}: {}", feature.name, error.what());
}

}  // namespace

std::vector<InputPlan> plan_inputs(const LaunchRequest& request) {
  const std::vector<Feature> features = inputs_of_function(request.model, request.job.function);
  check_names(request.job.shapes, features);
  check_names(request.job.inputs, features);

  std::vector<InputPlan> plans;
  plans.reserve(features.size());
  for (const Feature& feature : features) {
    plans.push_back(plan_input(feature, request));
    plans.back().may_be_left_out = feature.optional && !request.job.inputs.contains(feature.name) &&
                                   !request.job.shapes.contains(feature.name);
  }
  tie_named_axes(features, plans);
  return plans;
}

}  // namespace aneprof
