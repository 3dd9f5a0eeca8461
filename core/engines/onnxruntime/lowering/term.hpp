#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/engines/onnxruntime/lowering/onnx_builder.hpp"

namespace aneprof {

class Emitter;

// A term is a tensor of the ONNX graph. Each method and operator adds the nodes that compute its result.
class Term {
 public:
  // A default-constructed term stands for an omitted optional input.
  Term() = default;
  Term(Emitter& emitter, Value value, DataType type)
      : emitter_(&emitter), value_(std::move(value)), type_(type) {}

  const Value& value() const { return value_; }
  DataType type() const { return type_; }
  bool is_absent() const { return emitter_ == nullptr; }

  // Applies an ONNX operator with this term as its first input. The result has this term's type.
  Term apply(const std::string& name, std::vector<Term> others = {}, const Attributes& attributes = {}) const;
  // Works like apply(), but the result has the type `result`.
  Term apply_as(DataType result, const std::string& name, std::vector<Term> others = {},
                const Attributes& attributes = {}) const;
  Term compare(const std::string& name, const Term& other) const {
    return apply_as(DataType::boolean, name, {other});
  }
  // Returns a scalar constant of this term's type.
  Term literal(double number) const;
  Term cast(DataType type) const;

  Term at_least(double bound) const { return apply("Max", {literal(bound)}); }
  Term clipped(double low, double high) const { return apply("Clip", {literal(low), literal(high)}); }
  // Selects elementwise, with this term as the condition.
  Term choose(const Term& if_true, const Term& if_false) const;
  // Reduces over all axes if `axes` is empty.
  Term reduce(const std::string& name, const Integers& axes, bool keep_axes) const;

  // Shapes and positions are int64 vectors.
  Term shape(std::int64_t first_axis = 0, std::optional<std::int64_t> end_axis = std::nullopt) const;
  Term size(std::int64_t axis) const;
  // Returns 0, 1, …, n - 1, where n is this term's only element.
  Term ramp() const;

  Term reshape(const Term& sizes) const;
  // A zero in `sizes` keeps that axis's size.
  Term reshape(const Integers& sizes) const;
  Term expand(const Term& sizes) const { return apply("Expand", {sizes}); }
  Term transpose(const Integers& order) const { return apply("Transpose", {}, {{"perm", order}}); }
  Term unsqueeze(const Integers& axes) const;
  Term squeeze(const Integers& axes) const;
  Term slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const;
  Term reversed(const Integers& axes) const;
  Term gather(const Term& indices, std::int64_t axis = 0) const {
    return apply("Gather", {indices}, {{"axis", axis}});
  }
  std::vector<Term> split(std::int64_t parts, std::int64_t axis) const;

 private:
  Emitter& emitter() const;

  Emitter* emitter_ = nullptr;
  Value value_;
  DataType type_ = DataType::unknown;
};

Term operator+(const Term& left, const Term& right);
Term operator-(const Term& left, const Term& right);
Term operator*(const Term& left, const Term& right);
Term operator/(const Term& left, const Term& right);
inline Term operator+(const Term& left, double right) {
  return left + left.literal(right);
}
inline Term operator-(const Term& left, double right) {
  return left - left.literal(right);
}
inline Term operator*(const Term& left, double right) {
  return left * left.literal(right);
}
inline Term operator/(const Term& left, double right) {
  return left / left.literal(right);
}
inline Term operator-(double left, const Term& right) {
  return right.literal(left) - right;
}

Term concat(const std::vector<Term>& parts, std::int64_t axis = 0);

// These bounds leave the end of a slice open.
constexpr std::int64_t past_the_end = INT64_MAX;
constexpr std::int64_t before_the_start = INT64_MIN;

// Returns the axes from `first` up to, but not including, `end`.
Integers axes_between(std::int64_t first, std::int64_t end);

}  // namespace aneprof
