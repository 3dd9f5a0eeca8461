#include "core/model/dataflow/computed_values.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "core/model/dataflow/shape_arithmetic.hpp"

namespace aneprof {
namespace {

using Values = std::vector<double>;

Values values_in(const Flow& flow) {
  constexpr double longest_vector = 32;
  if (flow.rank() > 1 || flow.elements().value_or(HUGE_VAL) > longest_vector) throw ShapeUnknown();
  Values values = flow.numbers();
  values.resize(static_cast<std::size_t>(flow.elements().value()), NAN);
  return values;
}

// A scalar is broadcast.
double value_at(const Values& values, std::size_t index) {
  return values.at(values.size() == 1 ? 0 : index);
}

const std::map<std::string_view, std::function<double(double, double)>>& binary_functions() {
  static const std::map<std::string_view, std::function<double(double, double)>> functions = {
      {"add", std::plus()},
      {"equal", std::equal_to()},
      {"floor_div", [](double x, double y) { return std::floor(x / y); }},
      {"greater", std::greater()},
      {"greater_equal", std::greater_equal()},
      {"less", std::less()},
      {"maximum", [](double x, double y) { return std::max(x, y); }},
      {"minimum", [](double x, double y) { return std::min(x, y); }},
      {"mod", [](double x, double y) { return x - (y * std::floor(x / y)); }},
      {"mul", std::multiplies()},
      {"real_div", std::divides()},
      {"sub", std::minus()}};
  return functions;
}

Values elementwise_values(const Node& node, std::size_t count) {
  const bool selects = node.type() == "select";
  const Values x = values_in(node.in(selects ? "a" : "x"));
  const Values y = values_in(node.in(selects ? "b" : "y"));
  const Values condition = selects ? values_in(node.in("cond")) : Values{0};
  Values values;
  for (std::size_t index = 0; index < count; ++index) {
    const double first = value_at(x, index);
    const double second = value_at(y, index);
    if (std::isnan(first + second + value_at(condition, index))) {
      values.push_back(NAN);
    } else if (selects) {
      values.push_back(value_at(condition, index) != 0 ? first : second);
    } else {
      values.push_back(binary_functions().at(node.type())(first, second));
    }
  }
  return values;
}

Values picked_values(const Node& node, std::size_t count) {
  const Values table = values_in(node.in("x"));
  Shape places;
  if (node.type() == "gather") {
    places = required_integers(node.in("indices"));
  } else {
    const AxisSlice slice = node.type() == "slice_by_size"
                                ? AxisSlice{.first = required_integers(node.in("begin")).at(0), .count = 0}
                                : slices_of(node).at(0);
    if (slice.count == unknown_size) throw ShapeUnknown();
    while (places.size() < count) {
      places.push_back(slice.first + (std::ssize(places) * slice.step));
    }
  }
  Values values;
  for (const std::int64_t place : places) {
    values.push_back(table.at(place < 0 ? place + std::ssize(table) : place));
  }
  return values;
}

Values evaluate(const Node& node, std::size_t count) {
  Values values;
  if (node.type() == "shape") {
    for (const std::int64_t size : shape_of(node.in("x"))) {
      values.push_back(size < 0 ? NAN : static_cast<double>(size));
    }
  } else if (node.is({"concat", "stack"}) && !node.in("interleave").flag()) {
    for (const Flow* part : node.all("values")) {
      std::ranges::copy(values_in(*part), std::back_inserter(values));
    }
  } else if (node.is({"cast", "expand_dims", "floor", "identity", "reshape", "squeeze"})) {
    values = values_in(node.in("x"));
    if (node.type() == "floor")
      std::ranges::transform(values, values.begin(), [](double value) { return std::floor(value); });
  } else if (node.is({"gather", "slice_by_index", "slice_by_size"})) {
    values = picked_values(node, count);
  } else if (node.type() == "select" || binary_functions().contains(node.type())) {
    values = elementwise_values(node, count);
  }
  return values;
}

}  // namespace

std::optional<std::vector<double>> computed_values_of(const Node& node) {
  constexpr double longest_vector = 32;
  const std::optional<double> count = node.out().elements();
  if (count.value_or(HUGE_VAL) > longest_vector || node.outputs.size() != 1) return std::nullopt;
  const bool follows_from_a_shape =
      node.type() == "shape" ||
      std::ranges::any_of(node.inputs, [](const auto& input) { return input.second->computed.has_value(); });
  if (!follows_from_a_shape || node.out().rank() > 1) return std::nullopt;
  Values values = evaluate(node, static_cast<std::size_t>(*count));
  if (static_cast<double>(values.size()) != count) return std::nullopt;
  if (!is_floating(node.out().type()))
    std::ranges::transform(values, values.begin(), [](double value) { return std::trunc(value); });
  return values;
}

}  // namespace aneprof
