#include "core/model/coreml/mil_text_interface.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace aneprof {
namespace {

// A dictionary is a list of pairs, and so is the tuple of flexible shapes. Either may be wrapped in extra
// parentheses.
std::map<std::string, const Literal*> entries_of(const Literal& literal) {
  std::map<std::string, const Literal*> entries;
  if (literal.items.size() == 2 && !literal.items.front().text.empty())
    return {{literal.items.front().text, &literal.items.back()}};
  for (const Literal& item : literal.items) {
    entries.merge(entries_of(item));
  }
  return entries;
}

const Literal& entry_of(const Literal& dictionary, std::string_view key) {
  static const Literal absent;
  const auto entries = entries_of(dictionary);
  return entries.contains(std::string(key)) ? *entries.at(std::string(key)) : absent;
}

Shape to_sizes(const Literal& list) {
  Shape sizes;
  std::ranges::transform(list.items, std::back_inserter(sizes),
                         [](const Literal& size) { return std::strtoll(size.text.c_str(), nullptr, 10); });
  return sizes;
}

Feature feature_of(const Variable& variable) {
  Feature feature{.name = variable.name,
                  .kind = FeatureKind::tensor,
                  .dtype = name_of(variable.type.element),
                  .shape = variable.type.shape};
  if (variable.type.element == DataType::string) return {.name = variable.name, .kind = FeatureKind::string};
  if (variable.type.element == DataType::unknown)
    return {.name = variable.name, .kind = FeatureKind::dictionary};
  return feature;
}

void apply_ranges(const Literal& flexibility, Feature& input) {
  if (Shape shape = to_sizes(entry_of(entry_of(flexibility, "DefaultShapes"), input.name)); !shape.empty())
    input.shape = std::move(shape);
  for (const Literal& axis : entry_of(entry_of(flexibility, "RangeDims"), input.name).items) {
    const Shape bounds = to_sizes(axis);
    if (bounds.size() != 2) continue;
    if (!input.shape_range) input.shape_range.emplace();
    input.shape_range->push_back(
        {.min = bounds[0], .max = bounds[1] < 0 ? std::nullopt : std::optional(bounds[1])});
  }
}

// Each entry is keyed by a hash, and gives the shapes of all inputs. The entries are sorted by those shapes.
void apply_enumerations(const Literal& flexibility, std::vector<Feature>& inputs) {
  std::vector<std::vector<Shape>> choices;
  for (const auto& [hash, choice] : entries_of(entry_of(flexibility, "EnumeratedShapes"))) {
    std::ranges::transform(inputs, std::back_inserter(choices.emplace_back()),
                           [&](const Feature& input) { return to_sizes(entry_of(*choice, input.name)); });
  }
  std::ranges::sort(choices);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    std::vector<Shape> shapes;
    std::ranges::transform(choices, std::back_inserter(shapes),
                           [&](const std::vector<Shape>& choice) { return choice[index]; });
    if (std::ranges::adjacent_find(shapes, std::not_equal_to()) != shapes.end())
      inputs[index].enumerated_shapes = std::move(shapes);
  }
}

}  // namespace

Signature signature_of_text(const std::string& name, const Function& function, const Literal& flexibility) {
  Signature signature{.name = name};
  std::map<std::string_view, const Variable*> variables;
  for (const Variable& input : function.body.inputs) {
    variables[input.name] = &input;
    std::vector<Feature>& features = input.type.is_state ? signature.states : signature.inputs;
    apply_ranges(flexibility, features.emplace_back(feature_of(input)));
  }
  apply_enumerations(flexibility, signature.inputs);
  for (const Operation& operation : function.body.operations) {
    for (const Variable& output : operation.outputs) {
      variables[output.name] = &output;
    }
  }
  for (const std::string& output : function.body.outputs) {
    if (!variables.contains(output))
      throw Error(ErrorCode::invalid_model, "The function {:?} returns {:?}, which it never makes.", name,
                  output);
    signature.outputs.push_back(feature_of(*variables.at(output)));
  }
  return signature;
}

void apply_build_info(const Literal& build_info, ModelMetadata& metadata) {
  constexpr std::string_view framework_prefix = "coremltools-component-";
  for (const auto& [key, value] : entries_of(build_info)) {
    if (value->text.empty()) continue;
    if (key == "coremltools-version") metadata.coremltools_version = value->text;
    if (key.starts_with(framework_prefix))
      metadata.source = fmt::format("{}=={}", key.substr(framework_prefix.size()), value->text);
  }
}

}  // namespace aneprof
