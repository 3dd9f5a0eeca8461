#include "core/engines/onnxruntime/lowering/op_context.hpp"

#include <fmt/format.h>

namespace aneprof {

bool OpContext::is_constant(const std::string& parameter) const {
  return scope_.constant_of(arguments(parameter).front()) != nullptr;
}

const ValueType& OpContext::type(const std::string& parameter) const {
  return scope_.type_of(arguments(parameter).front());
}

const Shape& OpContext::shape(const std::string& parameter) const {
  const std::optional<Shape>& known = type(parameter).shape;
  if (!known) throw UnsupportedUse(fmt::format("with {} of unknown rank", parameter));
  return *known;
}

const ValueType& OpContext::output_type() const {
  if (operation_.outputs.empty()) refuse_as_malformed("has no output");
  return operation_.outputs.front().type;
}

Value OpContext::input(const std::string& parameter) {
  return scope_.value_of(arguments(parameter).front());
}

std::vector<Value> OpContext::inputs(const std::string& parameter) {
  std::vector<Value> values;
  for (const Argument& argument : arguments(parameter)) {
    values.push_back(scope_.value_of(argument));
  }
  return values;
}

Value OpContext::indices(const std::string& parameter) {
  if (is_constant(parameter)) return list(integers(parameter));
  return node("Cast", {input(parameter)}, {{"to", facts_of(DataType::int64).onnx_code}});
}

Integers OpContext::integers(const std::string& parameter, Integers fallback) {
  return has(parameter) ? scope_.load(constant_parameter(parameter)).integers() : std::move(fallback);
}

std::int64_t OpContext::integer(const std::string& parameter, std::int64_t fallback) {
  const Integers values = integers(parameter, {fallback});
  if (values.size() != 1) refuse_as_malformed("needs one number as " + parameter);
  return values.front();
}

double OpContext::number(const std::string& parameter, double fallback) {
  if (!has(parameter)) return fallback;
  const std::vector<double> values = scope_.load(constant_parameter(parameter)).numbers();
  if (values.size() != 1) refuse_as_malformed("needs one number as " + parameter);
  return values.front();
}

std::string OpContext::text(const std::string& parameter, const std::string& fallback) const {
  if (!has(parameter)) return fallback;
  const auto* texts = std::get_if<std::vector<std::string>>(&constant_parameter(parameter).content);
  if (texts == nullptr || texts->size() != 1) refuse_as_malformed("needs a string as " + parameter);
  return texts->front();
}

std::int64_t OpContext::axis_from_start(std::int64_t axis, std::int64_t rank) const {
  if (axis < -rank || axis >= rank) refuse_as_malformed(fmt::format("names axis {} of {}", axis, rank));
  return axis < 0 ? axis + rank : axis;
}

void OpContext::refuse_as_malformed(const std::string& fault) const {
  throw Error(ErrorCode::invalid_model, "The {} op {:?} {}.", operation_.type, operation_.name(), fault);
}

Value OpContext::node(const std::string& type, const std::vector<Value>& inputs,
                      const Attributes& attributes) {
  return node(type, inputs, attributes, 1).front();
}

std::vector<Value> OpContext::node(const std::string& type, const std::vector<Value>& inputs,
                                   const Attributes& attributes, std::size_t output_count) {
  return scope_.add_node(operation_.name(), type, inputs, attributes, output_count);
}

Value OpContext::filled(const Shape& shape, double value) {
  return constant(Tensor::generate(DataType::float32, shape, [value] { return value; }));
}

const std::vector<Argument>& OpContext::arguments(const std::string& parameter) const {
  if (!has(parameter)) refuse_as_malformed("has no " + parameter);
  return operation_.inputs.at(parameter);
}

const Constant& OpContext::constant_parameter(const std::string& parameter) const {
  const Constant* constant = scope_.constant_of(arguments(parameter).front());
  if (constant == nullptr) throw UnsupportedUse("with a computed " + parameter);
  return *constant;
}

}  // namespace aneprof
