#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/check/load/load_detectors.hpp"
#include "core/json/json_reading.hpp"

namespace aneprof {
namespace {

struct ParameterDefinition {
  std::string name;
  // An empty list allows any type. The parameters of one group must have the same type.
  std::vector<std::string> types;
  std::string type_group;
  bool is_constant = false;
  bool is_optional = false;
};

struct OpDefinition {
  std::string type;
  int since_ios = 0;
  std::vector<ParameterDefinition> parameters;
};

// Returns each version of the op, with the oldest first.
const std::vector<OpDefinition>& versions_of(const Node& node) {
  static const auto table = [] {
    // coremltools writes this op for its own coreml_update_state, and has no definition of it.
    std::vector<OpDefinition> all = {
        {.type = "write_state", .since_ios = 18, .parameters = {{.name = "input"}, {.name = "data"}}}};
    json_mapping::read(json_mapping::Read::parse(check_data().at("load/op_definitions.json")), all);
    std::unordered_map<std::string, std::vector<OpDefinition>> by_type;
    for (const OpDefinition& definition : all) {
      by_type[definition.type].push_back(definition);
    }
    return by_type;
  }();
  static const std::vector<OpDefinition> none;
  const auto found = table.find(node.operation->type);
  return found == table.end() ? none : found->second;
}

const std::vector<ParameterDefinition>& parameters_of(const Node& node, const Subject& subject) {
  static const std::vector<ParameterDefinition> none;
  const std::vector<ParameterDefinition>* parameters = &none;
  for (const OpDefinition& version : versions_of(node)) {
    if (version.since_ios <= subject.ios_version()) parameters = &version.parameters;
  }
  return *parameters;
}

Found op_not_in_opset(const Node& node, const Subject& subject) {
  const std::vector<OpDefinition>& versions = versions_of(node);
  if (!versions.empty() && versions.front().since_ios > subject.ios_version())
    return fmt::format("came with iOS {}, and the model is for iOS {}", versions.front().since_ios,
                       subject.ios_version());
  if (!versions.empty() || node.type() == "custom_layer" || subject.ios_version() > newest_defined_opset)
    return false;
  return std::string("is in no opset of Core ML");
}

Found argument_missing(const Node& node, const Subject& subject) {
  for (const ParameterDefinition& parameter : parameters_of(node, subject)) {
    if (!parameter.is_optional && !node.has(parameter.name)) return parameter.name;
  }
  return false;
}

Found argument_type(const Node& node, const Subject& subject) {
  const std::vector<ParameterDefinition>& parameters = parameters_of(node, subject);
  for (const ParameterDefinition& parameter : parameters) {
    const DataType type = node.in(parameter.name).type();
    if (type == DataType::unknown || parameter.types.empty()) continue;
    if (std::ranges::count(parameter.types, facts_of(type).name) == 0)
      return fmt::format("`{}` of the type {}, and for iOS {} it must be {}", parameter.name, name_of(type),
                         subject.ios_version(), fmt::join(parameter.types, " or "));
    const auto differs = [&](const ParameterDefinition& other) {
      const DataType its_type = other.type_group == parameter.type_group ? node.in(other.name).type() : type;
      return its_type != type && its_type != DataType::unknown;
    };
    if (const auto other = std::ranges::find_if(parameters, differs);
        other != parameters.end() && !parameter.type_group.empty())
      return fmt::format("`{}` of the type {} and `{}` of the type {}, which must be the same",
                         parameter.name, name_of(type), other->name, name_of(node.in(other->name).type()));
  }
  return false;
}

Found argument_not_constant(const Node& node, const Subject& subject) {
  for (const ParameterDefinition& parameter : parameters_of(node, subject)) {
    const Flow& given = node.in(parameter.name);
    if (parameter.is_constant && !given.is_fixed && (given.maker != nullptr || given.is_input))
      return parameter.name;
  }
  return false;
}

Found argument_unknown(const Node& node, const Subject& subject) {
  const std::vector<ParameterDefinition>& parameters = parameters_of(node, subject);
  if (parameters.empty() || subject.ios_version() > newest_defined_opset) return false;
  for (const auto& [name, arguments] : node.operation->inputs) {
    if (std::ranges::count(parameters, name, &ParameterDefinition::name) == 0) return name;
  }
  return false;
}

}  // namespace

Detectors definition_detectors() {
  return {.of_ops = {{"op_not_in_opset", {}, op_not_in_opset},
                     {"argument_missing", {}, argument_missing},
                     {"argument_type", {}, argument_type},
                     {"argument_not_constant", {}, argument_not_constant},
                     {"argument_unknown", {}, argument_unknown}}};
}

}  // namespace aneprof
