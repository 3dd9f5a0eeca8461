#include "core/documents/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/values/enum_names.hpp"

namespace aneprof {

std::string setting_text(ComputeUnits units, const Omittable<std::map<std::string, Shape>>& shapes) {
  if (!shapes || shapes->empty()) return name_of(units);
  // Inputs that grow together say nothing new, so the first stands for them all.
  const auto& [name, shape] = *shapes->begin();
  return fmt::format("{} at {} {}", name_of(units), name, shape);
}

}  // namespace aneprof
