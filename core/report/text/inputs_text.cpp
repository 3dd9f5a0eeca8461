#include "core/report/text/inputs_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/report/parts/table.hpp"

namespace aneprof {
namespace {

std::string role_text(InputRole role) {
  switch (role) {
    case InputRole::indices: return "as indices";
    case InputRole::mask: return "as a mask or a factor";
    case InputRole::additive_mask: return "as an attention mask";
    case InputRole::position: return "as a position";
    case InputRole::length: return "as a length";
    case InputRole::default_value: break;
  }
  return "its default";
}

std::string values_text(const InputSummary& input) {
  if (!input.range || input.range->size() != 2)
    return input.source == InputOrigin::file ? "from a file" : "text";
  const double low = input.range->front();
  const double high = input.range->back();
  const std::string numbers =
      low == high ? fmt::format("{:.10g}", low) : fmt::format("{:.10g} to {:.10g}", low, high);
  return input.role ? fmt::format("{} ({})", numbers, role_text(*input.role)) : numbers;
}

std::string line_of(std::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : fmt::format("  {}: {}.\n", title, fmt::join(items, ", "));
}

}  // namespace

std::string inputs_text(const std::vector<Feature>& declared, const std::vector<InputSummary>& used) {
  std::vector<std::string> shapes;
  std::vector<std::string> values;
  for (const InputSummary& input : used) {
    const auto feature = std::ranges::find(declared, input.name, &Feature::name);
    if (feature == declared.end()) continue;
    const bool is_flexible =
        feature->shape_range || feature->enumerated_shapes || feature->shape != input.shape;
    if (is_flexible && input.source != InputOrigin::text)
      shapes.push_back(fmt::format("{} {}", printable(input.name), input.shape));
    values.push_back(fmt::format("{} {}", printable(input.name), values_text(input)));
  }
  const bool is_all_random = std::ranges::all_of(
      used, [](const InputSummary& input) { return input.source == InputOrigin::random; });
  return line_of("Shapes used", shapes) + (is_all_random ? "" : line_of("Values used for timing", values));
}

}  // namespace aneprof
