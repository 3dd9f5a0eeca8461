#include "core/engines/onnxruntime/lowering/scope.hpp"

#include <ranges>

#include "core/model/graph/decompress.hpp"

namespace aneprof {
namespace {

// The longest chain that coremltools makes is a quantized table, then its sparse form, then the dense one.
constexpr int longest_compression_chain = 4;

}  // namespace

DataType lowered_type(DataType type) {
  // Only a classifier makes a dictionary, which becomes its values, or a string, which becomes its index.
  if (is_floating(type) || type == DataType::unknown) return DataType::float32;
  if (type == DataType::boolean) return type;
  return facts_of(type).bits == 64 || type == DataType::string ? DataType::int64 : DataType::int32;
}

void Scope::define(const Variable& variable, Value value) {
  frames_.back()[variable.name] = {.type = variable.type, .value = std::move(value)};
}

void Scope::define_constant(const Operation& operation) {
  const Constant* literal = operation.attribute("val");
  if (operation.type == "const" && literal == nullptr)
    throw Error(ErrorCode::invalid_model, "The constant {:?} has no value.", operation.name());
  for (std::size_t index = 0; index < operation.outputs.size(); ++index) {
    const Variable& output = operation.outputs[index];
    frames_.back()[output.name] = {
        .type = literal != nullptr ? literal->type : output.type, .maker = &operation, .output = index};
  }
}

const ValueType& Scope::type_of(const Argument& argument) const {
  if (const auto* constant = std::get_if<Constant>(&argument)) return constant->type;
  return binding(std::get<std::string>(argument)).type;
}

bool Scope::is_constant(const Argument& argument) const {
  return std::holds_alternative<Constant>(argument) ||
         binding(std::get<std::string>(argument)).maker != nullptr;
}

const Constant* Scope::literal_of(const Argument& argument) const {
  if (const auto* constant = std::get_if<Constant>(&argument)) return constant;
  const Operation* maker = binding(std::get<std::string>(argument)).maker;
  return maker != nullptr ? maker->attribute("val") : nullptr;
}

Tensor Scope::load(const Argument& argument, int depth) {
  if (const Constant* literal = literal_of(argument)) return weights_.load(*literal);
  const auto& name = std::get<std::string>(argument);
  const Binding& bound = binding(name);
  if (bound.maker == nullptr || depth > longest_compression_chain)
    throw Error(ErrorCode::invalid_model, "A compressed weight is made from {:?}, which is no constant.",
                name);
  const Operation& maker = *bound.maker;
  return decompress(maker, bound.output, [&](const std::string& parameter) -> std::optional<Tensor> {
    if (maker.inputs.contains(parameter)) return load(maker.inputs.at(parameter).front(), depth + 1);
    const Constant* attribute = maker.attribute(parameter);
    return attribute != nullptr ? std::optional(weights_.load(*attribute)) : std::nullopt;
  });
}

Term Scope::term_of(const Argument& argument, Emitter& user) {
  const DataType type = lowered_type(type_of(argument).element);
  if (std::holds_alternative<Constant>(argument)) return user.constant(load(argument).converted_to(type));
  const Binding& bound = binding(std::get<std::string>(argument));
  if (bound.maker != nullptr && bound.value.empty()) {
    Tensor values = load(argument);
    // A single number may be a guard or a mask's fill, which a conversion keeps within float16's range.
    if (rounds_weights_ && values.type() == DataType::float32 && element_count(values.shape()) > 1)
      values = std::move(values).converted_to(DataType::float16);
    bound.value = user.constant(std::move(values).converted_to(type)).value();
  }
  return {user, bound.value, type};
}

const Scope::Binding& Scope::binding(const std::string& name) const {
  for (const auto& frame : std::views::reverse(frames_)) {
    if (const auto found = frame.find(name); found != frame.end()) return found->second;
  }
  throw Error(ErrorCode::invalid_model, "The program uses {:?} before making it.", name);
}

}  // namespace aneprof
