#include "core/engines/onnxruntime/lowering/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aneprof {

void Scope::define(const Variable& variable, Value value) {
  bindings_[variable.name] = {.type = variable.type, .value = std::move(value)};
}

void Scope::define_constant(const Operation& operation) {
  const auto value = operation.attributes.find("val");
  if (value == operation.attributes.end()) {
    throw Error(ErrorCode::invalid_model, "The constant {:?} has no value.", operation.name());
  }
  bindings_[operation.name()] = {.type = value->second.type, .constant = &value->second};
}

const ValueType& Scope::type_of(const Argument& argument) const {
  if (const auto* constant = std::get_if<Constant>(&argument)) return constant->type;
  return binding(std::get<std::string>(argument)).type;
}

const Constant* Scope::constant_of(const Argument& argument) const {
  if (const auto* constant = std::get_if<Constant>(&argument)) return constant;
  return binding(std::get<std::string>(argument)).constant;
}

Value Scope::value_of(const Argument& argument) {
  if (const auto* constant = std::get_if<Constant>(&argument))
    return add_constant("literal", load(*constant));
  const auto& name = std::get<std::string>(argument);
  const Binding& bound = binding(name);
  if (bound.constant != nullptr && bound.value.empty())
    bindings_[name].value = add_constant(name, load(*bound.constant));
  return bound.value;
}

Value Scope::add_constant(const std::string& owner, Tensor tensor) {
  const DataType type = lowered_type(tensor.type());
  Value value = new_value(owner);
  builder_.add_initializer(value, std::move(tensor).converted_to(type));
  return value;
}

std::vector<Value> Scope::add_node(const std::string& owner, const std::string& type,
                                   const std::vector<Value>& inputs, const Attributes& attributes,
                                   std::size_t output_count) {
  std::vector<Value> outputs(output_count);
  std::ranges::generate(outputs, [&] { return new_value(owner); });
  builder_.add_node(type, inputs, outputs, attributes);
  return outputs;
}

const Scope::Binding& Scope::binding(const std::string& name) const {
  const auto found = bindings_.find(name);
  if (found == bindings_.end())
    throw Error(ErrorCode::invalid_model, "The program uses {:?} before making it.", name);
  return found->second;
}

Value Scope::new_value(const std::string& owner) {
  return fmt::format("{}{}{}", owner, value_number_separator, value_count_++);
}

}  // namespace aneprof
