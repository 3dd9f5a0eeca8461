#include "core/graph_diff/op_graph.hpp"

#include <boost/container_hash/hash.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

namespace aneprof {

OpSetting setting_of(const Tensor& values) {
  constexpr std::int64_t most_shown = 8;
  OpSetting setting{.type = values.type(), .exact = std::hash<std::string>()(values.bytes())};
  values.for_each_value([&](double value) {
    boost::hash_combine(setting.rounded,
                        is_floating(values.type()) ? rounded_to_half(static_cast<float>(value)) : value);
  });
  if (element_count(values.shape()) > most_shown) {
    setting.text = fmt::format("a constant of shape {}", values.shape());
  } else {
    const std::string numbers = fmt::format("{:.7g}", fmt::join(values.numbers(), ", "));
    setting.text = values.shape().empty() ? numbers : '[' + numbers + ']';
  }
  return setting;
}

bool looks_learned(const Tensor& values) {
  constexpr std::size_t fewest_learned_values = 5;
  if (!is_floating(values.type())) return false;
  std::set<float> seen;
  return std::ranges::any_of(values.floats(), [&](float value) {
    if (!std::isnan(value)) seen.insert(value);
    return seen.size() >= fewest_learned_values;
  });
}

}  // namespace aneprof
