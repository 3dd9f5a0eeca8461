#include "core/engines/onnxruntime/lowering/term.hpp"

#include <algorithm>
#include <numeric>

#include "core/engines/onnxruntime/lowering/emitter.hpp"

namespace aneprof {

Term Term::apply(const std::string& name, std::vector<Term> others, const Attributes& attributes) const {
  return apply_as(type_, name, std::move(others), attributes);
}

Term Term::apply_as(DataType result, const std::string& name, std::vector<Term> others,
                    const Attributes& attributes) const {
  others.insert(others.begin(), *this);
  return emitter().node(name, others, attributes, {result}).front();
}

Term Term::literal(double number) const {
  return emitter().scalar(number, type_);
}

Term Term::cast(DataType type) const {
  return type == type_ ? *this : apply_as(type, "Cast", {}, {{"to", facts_of(type).onnx_code}});
}

// Booleans go through int32, because ONNX Runtime's Where cannot select between booleans.
Term Term::choose(const Term& if_true, const Term& if_false) const {
  const DataType type = if_true.type() == DataType::boolean ? DataType::int32 : if_true.type();
  return cast(DataType::boolean)
      .apply_as(type, "Where", {if_true.cast(type), if_false.cast(type)})
      .cast(if_true.type());
}

Term Term::reduce(const std::string& name, const Integers& axes, bool keep_axes) const {
  Attributes attributes{{"keepdims", keep_axes ? 1 : 0}};
  if (axes.empty()) return apply(name, {}, attributes);
  // In this opset, only ReduceSum takes its axes as an input.
  if (name == "ReduceSum") return apply(name, {emitter().list(axes)}, attributes);
  attributes["axes"] = axes;
  return apply(name, {}, attributes);
}

Term Term::shape(std::int64_t first_axis, std::optional<std::int64_t> end_axis) const {
  Attributes attributes{{"start", first_axis}};
  if (end_axis) attributes["end"] = *end_axis;
  return apply_as(DataType::int64, "Shape", {}, attributes);
}

Term Term::size(std::int64_t axis) const {
  return axis == -1 ? shape(axis) : shape(axis, axis + 1);
}

Term Term::ramp() const {
  return literal(0).apply("Range", {reshape(Integers()), literal(1)});
}

Term Term::reshape(const Term& sizes) const {
  return apply("Reshape", {sizes}, {{"allowzero", 1}});
}

Term Term::reshape(const Integers& sizes) const {
  return apply("Reshape", {emitter().list(sizes)});
}

Term Term::unsqueeze(const Integers& axes) const {
  return axes.empty() ? *this : apply("Unsqueeze", {emitter().list(axes)});
}

Term Term::squeeze(const Integers& axes) const {
  return axes.empty() ? *this : apply("Squeeze", {emitter().list(axes)});
}

Term Term::slice(std::int64_t axis, std::int64_t begin, std::int64_t end) const {
  return apply("Slice", {emitter().list({begin}), emitter().list({end}), emitter().list({axis})});
}

Term Term::reversed(const Integers& axes) const {
  const Term last = emitter().list(Integers(axes.size(), -1));
  return apply("Slice",
               {last, emitter().list(Integers(axes.size(), before_the_start)), emitter().list(axes), last});
}

std::vector<Term> Term::split(std::int64_t parts, std::int64_t axis) const {
  return emitter().node("Split", {*this}, {{"axis", axis}}, std::vector(parts, type_));
}

Emitter& Term::emitter() const {
  if (is_absent()) throw Error(ErrorCode::invalid_model, "An op lacks a parameter that it needs.");
  return *emitter_;
}

Term operator+(const Term& left, const Term& right) {
  return left.apply("Add", {right});
}

Term operator-(const Term& left, const Term& right) {
  return left.apply("Sub", {right});
}

Term operator*(const Term& left, const Term& right) {
  return left.apply("Mul", {right});
}

Term operator/(const Term& left, const Term& right) {
  return left.apply("Div", {right});
}

Term concat(const std::vector<Term>& parts, std::int64_t axis) {
  return parts.at(0).apply("Concat", {parts.begin() + 1, parts.end()}, {{"axis", axis}});
}

Integers axes_between(std::int64_t first, std::int64_t end) {
  Integers axes(std::max<std::int64_t>(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

}  // namespace aneprof
