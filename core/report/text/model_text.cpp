#include "core/report/text/model_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/report/parts/quantities.hpp"
#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

std::string size_text(const SizeRange& range) {
  if (range.min == range.max) return std::to_string(range.min);
  return fmt::format("{}..{}", range.min, range.max ? std::to_string(*range.max) : "");
}

std::string shape_text(const Shape& shape, std::vector<std::string> sizes) {
  sizes.resize(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (sizes[axis].empty()) sizes[axis] = shape[axis] == unknown_size ? "?" : std::to_string(shape[axis]);
  }
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

// The default shape of an output that has a range means nothing, so it is left out.
std::string type_text(const Feature& feature, bool is_output) {
  std::vector<std::string> words;
  if (feature.kind != FeatureKind::tensor) words.push_back(name_of(feature.kind));
  if (feature.color_space) words.push_back(*feature.color_space);
  if (feature.key_type) words.push_back(*feature.key_type + " to");
  if (feature.dtype && feature.dtype != name_of(feature.kind)) words.push_back(*feature.dtype);
  if (feature.shape && !(is_output && feature.shape_range)) {
    words.push_back(shape_text(*feature.shape, feature.axis_names.value_or(std::vector<std::string>())));
  }
  if (feature.shape_range) {
    words.push_back(
        fmt::format("within [{}]", fmt::join(std::views::transform(*feature.shape_range, size_text), ", ")));
  }
  if (const auto& shapes = feature.enumerated_shapes; shapes && shapes->size() > 1) {
    constexpr std::size_t most_listed = 6;
    words.push_back(shapes->size() > most_listed
                        ? fmt::format("of {} shapes, from {} to {}", shapes->size(),
                                      std::ranges::min(*shapes), std::ranges::max(*shapes))
                        : fmt::format("of {}", fmt::join(*shapes, " ")));
  }
  if (feature.kind == FeatureKind::tensor && !feature.shape && !feature.shape_range)
    words.emplace_back("of a shape that is not declared");
  if (feature.optional) words.emplace_back("(optional)");
  return fmt::to_string(fmt::join(words, " "));
}

void add_features(Table& table, std::string label, const std::vector<Feature>& features) {
  const bool are_outputs = label == "Outputs";
  for (const Feature& feature : features) {
    table.add({std::exchange(label, ""), feature.name, type_text(feature, are_outputs)});
  }
}

void add_if_given(Table& table, const std::string& label, const std::optional<std::string>& value) {
  if (value) table.add({label, *value});
}

Table summary_table(const ModelDescription& model, const std::optional<std::string>& function) {
  const Signature signature = signature_of(model, function);
  Table table({Align::left, Align::left, Align::left});
  table.add({"Author", model.metadata.author.value_or("-")});
  std::vector<std::string> precision = model.compression;
  precision.insert(precision.begin(), model.precision.value_or("-"));
  table.add({"Precision", fmt::to_string(fmt::join(precision, ", "))});
  for (const Warning& warning : model.warnings) {
    table.add({"Warning", warning.message});
  }
  if (model.functions)
    table.add({"Function", function.value_or(model.default_function.value_or("main") + " (the default)")});
  add_features(table, "Inputs", signature.inputs);
  add_features(table, "Outputs", signature.outputs);
  add_features(table, "States", signature.states);
  return table;
}

std::string title(const ModelDescription& model) {
  return fmt::format("{} ({}, {})\n", printable(model.name), printable(model.type),
                     bytes_text(model.size_bytes));
}

void add_op_counts(Table& table, const std::map<std::string, std::int64_t>& op_counts) {
  std::vector<std::pair<std::string, std::int64_t>> commonest_first(op_counts.begin(), op_counts.end());
  std::ranges::stable_sort(commonest_first, std::greater(), [](const auto& entry) { return entry.second; });
  std::string label = "Ops";
  for (const auto& [type, count] : commonest_first) {
    table.add({std::exchange(label, ""), type, std::to_string(count)});
  }
}

void add_other_functions(Table& table, const ModelDescription& model) {
  for (const Signature& function : model.functions.value_or(std::vector<Signature>())) {
    if (function.name == model.default_function) continue;
    table.add({"Function", function.name});
    add_features(table, "Inputs", function.inputs);
    add_features(table, "Outputs", function.outputs);
    add_features(table, "States", function.states);
  }
}

void add_stages(Table& table, const std::vector<PipelineStage>& stages) {
  std::string label = "Stages";
  for (const PipelineStage& stage : stages) {
    table.add({std::exchange(label, ""), stage.name,
               stage.type + (stage.op_count > 0 ? ", " + count_text(stage.op_count, "op", "ops") : "")});
  }
}

}  // namespace

std::string model_summary_text(const ModelDescription& model, const std::optional<std::string>& function) {
  return title(model) + summary_table(model, function).text("  ");
}

std::string model_text(const ModelDescription& model) {
  Table table = summary_table(model, std::nullopt);
  add_other_functions(table, model);
  add_stages(table, model.stages.value_or(std::vector<PipelineStage>()));
  if (model.parameter_count) table.add({"Parameters", grouped_text(*model.parameter_count)});
  if (model.weight_bytes) table.add({"Weights", bytes_text(model.weight_bytes)});
  if (model.minimum_os)
    table.add({"Needs", fmt::format("iOS {}, macOS {}", model.minimum_os->ios, model.minimum_os->macos)});
  add_op_counts(table, model.op_counts);
  add_if_given(table, "Description", model.metadata.description);
  add_if_given(table, "Version", model.metadata.version);
  add_if_given(table, "License", model.metadata.license);
  add_if_given(table, "Source", model.metadata.source);
  add_if_given(table, "coremltools", model.metadata.coremltools_version);
  table.add({"Id", model.id.text()});
  for (const Failure& problem : model.problems) {
    table.add({"Cannot run", problem.detail});
  }
  return title(model) + table.text("  ");
}

}  // namespace aneprof
