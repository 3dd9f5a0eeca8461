#include "core/engines/onnxruntime/lowering/op_context.hpp"

#include <boost/scope/scope_exit.hpp>

#include <algorithm>
#include <cmath>

#include "core/engines/onnxruntime/lowering/lowered_names.hpp"

namespace aneprof {

OpContext::OpContext(const Operation& operation, const std::string& stage, Scope& scope, OnnxBuilder& builder,
                     ProbeList& probes, BlockLowering lower_block, bool simulates_float16)
    : Emitter(builder, qualified_name(stage, operation.name())),
      operation_(operation),
      scope_(scope),
      probes_(probes),
      lower_block_(std::move(lower_block)),
      simulates_float16_(simulates_float16) {}

const Shape& OpContext::shape(const std::string& parameter) const {
  const std::optional<Shape>& known = type(parameter).shape;
  if (!known) throw UnsupportedUse(fmt::format("with {} of unknown rank", parameter));
  return *known;
}

const ValueType& OpContext::output_type() const {
  if (operation_.outputs.empty()) refuse_as_malformed("has no output");
  return operation_.outputs.front().type;
}

std::vector<DataType> OpContext::result_types() const {
  std::vector<DataType> types;
  std::ranges::transform(operation_.outputs, std::back_inserter(types),
                         [](const Variable& output) { return lowered_type(output.type.element); });
  return types;
}

std::vector<Term> OpContext::inputs(const std::string& parameter) {
  std::vector<Term> terms;
  for (const Argument& argument : arguments(parameter)) {
    terms.push_back(scope_.term_of(argument, *this));
  }
  return terms;
}

Term OpContext::indices(const std::string& parameter) {
  if (is_constant(parameter))
    return constant(scope_.load(arguments(parameter).front()).converted_to(DataType::int64));
  return input(parameter).cast(DataType::int64);
}

// Clamps to MIL's 32-bit range, so that the sum or product of two values cannot overflow an int64.
Integers OpContext::integers(const std::string& parameter, Integers fallback) {
  if (!has(parameter)) return fallback;
  Integers values;
  for (const double number : numbers(parameter)) {
    if (std::isnan(number)) refuse_as_malformed("needs whole numbers as " + parameter);
    values.push_back(static_cast<std::int64_t>(std::clamp<double>(number, INT32_MIN, INT32_MAX)));
  }
  return values;
}

std::int64_t OpContext::integer(const std::string& parameter, std::int64_t fallback) {
  const Integers values = integers(parameter, {fallback});
  if (values.size() != 1) refuse_as_malformed("needs one number as " + parameter);
  return values.front();
}

std::int64_t OpContext::positive(const std::string& parameter, std::int64_t fallback) {
  const std::int64_t value = integer(parameter, fallback);
  if (value < 1) refuse_as_malformed("needs a positive " + parameter);
  return value;
}

double OpContext::number(const std::string& parameter, double fallback) {
  if (!has(parameter)) return fallback;
  const std::vector<double> values = numbers(parameter);
  if (values.size() != 1) refuse_as_malformed("needs one number as " + parameter);
  return values.front();
}

std::string OpContext::text(const std::string& parameter, const std::string& fallback) const {
  if (!has(parameter)) return fallback;
  const Constant* literal = scope_.literal_of(arguments(parameter).front());
  const auto* texts = literal != nullptr ? std::get_if<std::vector<std::string>>(&literal->content) : nullptr;
  if (texts == nullptr || texts->size() != 1) refuse_as_malformed("needs a string as " + parameter);
  return texts->front();
}

std::string OpContext::choice(const std::string& parameter,
                              std::initializer_list<std::string_view> known) const {
  std::string chosen = text(parameter, std::string(*known.begin()));
  if (std::ranges::find(known, chosen) == known.end())
    throw UnsupportedUse(fmt::format("with {} {:?}", parameter, chosen));
  return chosen;
}

std::int64_t OpContext::axis(const std::string& parameter, std::int64_t fallback, const std::string& of) {
  return axis_from_start(integer(parameter, fallback), rank(of));
}

std::int64_t OpContext::axis_from_start(std::int64_t axis, std::int64_t rank) const {
  if (axis < -rank || axis >= rank) refuse_as_malformed(fmt::format("names axis {} of {}", axis, rank));
  return axis < 0 ? axis + rank : axis;
}

bool OpContext::is_infinite_half(const std::string& parameter) {
  const ValueType& given = type(parameter);
  return is_constant(parameter) && given.element == DataType::float16 && given.shape &&
         element_count(*given.shape) == 1 && std::isinf(number(parameter));
}

void OpContext::require_rank(const std::string& parameter, std::int64_t least, std::int64_t most) const {
  if (rank(parameter) < least || rank(parameter) > most)
    refuse_as_malformed(fmt::format("cannot take {} of rank {}", parameter, rank(parameter)));
}

void OpContext::refuse_as_malformed(const std::string& fault) const {
  throw Error(ErrorCode::invalid_model, "The {} op {:?} {}.", operation_.type, operation_.name(), fault);
}

std::vector<Term> OpContext::run_block(std::size_t index, const std::vector<Term>& arguments) {
  if (index >= operation_.blocks.size() || operation_.blocks[index].inputs.size() != arguments.size() ||
      operation_.blocks[index].outputs.empty()) {
    refuse_as_malformed("lacks a block, or has one that does not fit");
  }
  const Block& block = operation_.blocks[index];
  scope_.enter_block();
  const boost::scope::scope_exit leave([this] { scope_.leave_block(); });
  for (std::size_t input = 0; input < arguments.size(); ++input) {
    scope_.define(block.inputs[input], arguments[input].value());
  }
  lower_block_(block);
  std::vector<Term> results;
  std::ranges::transform(block.outputs, std::back_inserter(results),
                         [this](const std::string& name) { return scope_.term_of(name, *this); });
  return results;
}

void OpContext::assign(const std::string& parameter, const Term& value) {
  const auto* name = std::get_if<std::string>(&arguments(parameter).front());
  if (name == nullptr) refuse_as_malformed("needs a variable as " + parameter);
  if (scope_.is_in_block()) throw UnsupportedUse("inside a block");
  scope_.define({.name = *name, .type = type(parameter)}, value.value());
}

const std::vector<Argument>& OpContext::arguments(const std::string& parameter) const {
  if (!has(parameter)) refuse_as_malformed("has no " + parameter);
  return operation_.inputs.at(parameter);
}

// A parameter can be one tensor, or a tuple of scalars.
std::vector<double> OpContext::numbers(const std::string& parameter) {
  std::vector<double> values;
  for (const Argument& argument : arguments(parameter)) {
    if (!scope_.is_constant(argument)) throw UnsupportedUse("with a computed " + parameter);
    std::ranges::copy(scope_.load(argument).numbers(), std::back_inserter(values));
  }
  return values;
}

}  // namespace aneprof
