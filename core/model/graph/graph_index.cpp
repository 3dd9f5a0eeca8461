#include "core/model/graph/graph_index.hpp"

#include <variant>

namespace aneprof {
namespace {

std::string_view variable_of(const Operation& operation, const std::string& parameter) {
  const auto* name = operation.inputs.contains(parameter)
                         ? std::get_if<std::string>(&operation.inputs.at(parameter).front())
                         : nullptr;
  return name != nullptr ? std::string_view(*name) : "";
}

}  // namespace

GraphIndex::GraphIndex(const Block& body) {
  add_variables(body.inputs);
  for_each_operation(body, [&](const Operation& operation) {
    add_variables(operation.outputs);
    if (const Constant* value = operation.attribute("val")) constants_[operation.name()] = value;
    for (const auto& [parameter, arguments] : operation.inputs) {
      for (const Argument& argument : arguments) {
        if (const auto* name = std::get_if<std::string>(&argument))
          uses_[*name].push_back({.operation = &operation, .parameter = parameter});
      }
    }
  });
}

std::vector<Use> GraphIndex::uses_of(std::string_view name) const {
  return uses_.contains(name) ? uses_.at(name) : std::vector<Use>();
}

Shape GraphIndex::shape_of(const Operation& operation, const std::string& parameter) const {
  if (const Constant* constant = constant_of(operation, parameter))
    return constant->type.shape.value_or(Shape());
  const std::string_view name = variable_of(operation, parameter);
  return types_.contains(name) ? types_.at(name)->shape.value_or(Shape()) : Shape();
}

const Constant* GraphIndex::constant_of(const Operation& operation, const std::string& parameter) const {
  if (!operation.inputs.contains(parameter)) return nullptr;
  const std::string_view name = variable_of(operation, parameter);
  return constants_.contains(name) ? constants_.at(name)
                                   : std::get_if<Constant>(&operation.inputs.at(parameter).front());
}

std::optional<double> GraphIndex::number_of(const Operation& operation, const std::string& parameter) const {
  const Constant* constant = constant_of(operation, parameter);
  const auto* tensor = constant != nullptr ? std::get_if<Tensor>(&constant->content) : nullptr;
  if (tensor == nullptr || element_count(tensor->shape()) != 1) return std::nullopt;
  return tensor->numbers().front();
}

void GraphIndex::add_variables(const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) {
    types_[variable.name] = &variable.type;
  }
}

}  // namespace aneprof
